import pytest

RULES = "# Rules\n\n- Test first.\n- Keep it small.\n- Ask early.\n"


@pytest.mark.parametrize("flags", [["--staged"], []])
@pytest.mark.parametrize(
    "pair", [("AGENTS.md", "CLAUDE.md"), (".claude/commands/a.md", ".cursor/commands/a.md")]
)
def test_the_stale_copy_gets_the_newer_sides_change(project, flags, pair):
    project.commit(dict.fromkeys(pair, RULES))
    newer = RULES.replace("small", "tiny") + "- Sign commits.\n"
    project.stage({pair[0]: newer})
    assert [(f["path"], f["line"], f["fails"]) for f in project.findings(*flags)] == [
        (pair[1], 4, True)
    ]
    project.mend(*flags)
    assert project.read(pair[1]) == newer


def test_a_copy_keeps_its_own_title(project):
    project.commit({name: f"# {name}\n{RULES}" for name in ("AGENTS.md", "CLAUDE.md")})
    project.stage({"AGENTS.md": f"# AGENTS.md\n{RULES}- More.\n"})
    project.mend("--staged")
    assert project.read("CLAUDE.md") == f"# CLAUDE.md\n{RULES}- More.\n"


@pytest.mark.parametrize("text", ["@AGENTS.md\n", "See AGENTS.md.\n", "# Other\n\nA\nB\nC\nD\n"])
def test_ending_the_copying_is_no_drift(project, text):
    project.commit({"AGENTS.md": RULES, "CLAUDE.md": RULES})
    project.stage({"CLAUDE.md": text})
    expected = [("missing-import", "AGENTS.md")] if text.startswith("See") else []
    assert project.found("--staged") == project.found() == expected


def test_files_that_were_never_identical_are_separate(project):
    project.commit({"AGENTS.md": RULES, "CLAUDE.md": RULES + "- Claude only.\n"})
    project.commit({"AGENTS.md": RULES + "- More.\n"})
    assert project.found() == []


def test_changes_on_both_sides_are_minor(project):
    project.commit({"AGENTS.md": RULES, "CLAUDE.md": RULES})
    project.stage({"AGENTS.md": RULES + "- One.\n", "CLAUDE.md": RULES + "- Two.\n"})
    assert [(f["severity"], f["patch"]) for f in project.findings("--staged")] == [("minor", None)]


def test_one_patch_mends_both_copies(project):
    text = "See `src/a.py`.\n"
    project.commit({"AGENTS.md": text, "CLAUDE.md": text, "src/a.py": "a"})
    project.move("src/a.py", "src/b.py")
    project.apply(project.findings("--staged")[0]["patch"])
    assert project.found() == []


def test_a_patch_copies_no_fault_even_if_its_rule_is_not_selected(project):
    text = "# Rules\n\nBe brief.\n\nTest first.\n"
    project.commit({"AGENTS.md": text, "CLAUDE.md": text})
    project.stage({"AGENTS.md": text + "\nRead [this](gone.md).\n"})
    (finding,) = project.findings("--staged", "--select", "copy-drift")
    assert finding["path"] == "CLAUDE.md"
    assert project.run("--staged", "--select", "copy-drift", "--format", "patch").out == ""


@pytest.mark.parametrize("flags", [["--staged"], []])
def test_a_change_that_explains_the_two_copies_is_minor(project, flags):
    project.commit({"AGENTS.md": RULES, "CLAUDE.md": RULES})
    project.stage({"AGENTS.md": RULES + "- This file, AGENTS.md, leads. CLAUDE.md may lag.\n"})
    assert [(f["severity"], f["patch"]) for f in project.findings(*flags)] == [("minor", None)]
