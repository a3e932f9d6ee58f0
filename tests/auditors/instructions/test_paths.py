import pytest

CODE = "def load():\n    return 'from the database'\n"


def moved(project, text, old="src/store.py", new="src/db/store.py", doc="AGENTS.md", **others):
    project.commit({doc: text, old: CODE, "src/app.py": "app", **others})
    project.move(old, new)


@pytest.mark.parametrize(
    "text",
    [
        "Queries live in `src/store.py`.",
        "Queries live in src/store.py.",
        "Queries live in **src/store.py**, mostly.",
        "See `./src/store.py`.",
        "See `/src/store.py`.",
        "See `src/store.py:12` and go on.",
        "See `src/store.py::load`.",
        "| `src/store.py` | queries |\n|---|---|",
        "Run `python src/store.py --check`.",
        "```sh\nFLAG=1 python src/store.py | tee log\n```",
        "```python\n# src/store.py\nload()\n```",
        "Prefer helpers such as `src/store.py`.",
        "You should not be calling `src/store.py` directly.",
        "Add a query in `src/store.py`.",
        "日本語の説明 `src/store.py` です。",
        "Run `$CLAUDE_PROJECT_DIR/src/store.py`.",
    ],
)
@pytest.mark.parametrize("mode", ["staged", "committed"])
def test_a_moved_file_is_reported_and_mended(project, text, mode):
    moved(project, text + "\n")
    flags = ["--staged"] if mode == "staged" else []
    when = "this change" if flags else project.commit()[:7]
    (finding,) = project.findings(*flags)
    assert (finding["rule"], finding["fails"]) == ("instructions/stale-path", True)
    assert finding["message"].endswith(f"moved to `src/db/store.py` in {when}")
    line = text.split("\n")[finding["line"] - 1]
    assert line[finding["column"] - 1 : finding["end_column"] - 1] == finding["subject"]
    project.mend(*flags)
    assert project.read("AGENTS.md") == text.replace("src/store.py", "src/db/store.py") + "\n"


def test_the_patch_names_the_end_of_a_chain_of_renames(project):
    moved(project, "See `src/store.py`.\n")
    first = project.commit()
    project.move("src/db", "lib/db")
    project.commit()
    project.move("lib/db/store.py", "lib/db/queries.py")
    (finding,) = project.findings()
    assert finding["message"] == f"`src/store.py` moved to `lib/db/queries.py` in {first[:7]}"


def test_a_chain_that_ends_in_a_deletion_has_no_patch(project):
    moved(project, "See `src/store.py`.\n")
    project.commit()
    project.commit({"src/db/store.py": None})
    (finding,) = project.findings()
    assert "was deleted" in finding["message"]
    assert finding["patch"] is None


def test_a_moved_folder_is_followed(project):
    files = {f"pkg/old/{name}.py": name * 30 for name in "abc"}
    project.commit({"AGENTS.md": "Use `pkg/old/`, `pkg/old` and `pkg/old/*.py`.\n", **files})
    project.move("pkg/old", "pkg/new")
    project.mend("--staged")
    assert project.read("AGENTS.md") == "Use `pkg/new/`, `pkg/new` and `pkg/new/*.py`.\n"


def test_a_scattered_folder_gets_no_guess(project):
    project.commit({"AGENTS.md": "Use `pkg/old/`.\n", "pkg/old/a.py": "a", "pkg/old/b.py": "b"})
    project.move("pkg/old/a.py", "one/a.py")
    project.move("pkg/old/b.py", "two/b.py")
    (finding,) = project.findings("--staged")
    assert finding["patch"] is None


def test_unrelated_empty_files_are_no_rename(project):
    project.commit({"AGENTS.md": "See `a/one.py`.\n", "a/one.py": "", "a/two.py": ""})
    project.stage({"a/one.py": None, "a/two.py": None, "b/x.txt": "", "b/y.txt": ""})
    assert project.findings("--staged")[0]["patch"] is None


def test_a_path_stays_relative_to_its_file(project):
    moved(project, "See `store.py`.\n", new="src/storage.py", doc="src/AGENTS.md")
    project.mend("--staged")
    assert project.read("src/AGENTS.md") == "See `storage.py`.\n"


def test_the_tail_of_a_path_is_followed(project):
    moved(project, "See `models/user.py`.\n", "pkg/models/user.py", "pkg/models/account.py")
    project.mend("--staged")
    assert project.read("AGENTS.md") == "See `models/account.py`.\n"


def test_a_bare_name_is_still_true_of_a_file_that_only_moved(project):
    moved(project, "Queries live in `store.py`.\n", "store.py", "db/store.py")
    assert project.found("--staged") == []


def test_a_script_that_only_moved_no_longer_runs(project):
    moved(project, "Run `./setup.sh`.\n", "setup.sh", "scripts/setup.sh")
    project.mend("--staged")
    assert project.read("AGENTS.md") == "Run `./scripts/setup.sh`.\n"


def test_a_path_after_cd_starts_there(project):
    moved(project, "```sh\ncd src\npython db/run.py\n```\n", "src/db/run.py", "src/db/start.py")
    project.mend("--staged")
    assert "python db/start.py" in project.read("AGENTS.md")


def test_names_with_spaces_and_accents(project):
    old, new = "docs/Guía de uso.md", "docs/Manual de señas.md"
    moved(project, f"Read `{old}` and [it](<{old}>).\n", old, new, doc="docs é/AGENTS.md")
    project.mend("--staged")
    expected = f"Read `{new}` and [it](<docs/Manual%20de%20señas.md>).\n"
    assert project.read("docs é/AGENTS.md") == expected
    assert project.found() == []


def test_backslashes_are_kept(project):
    moved(project, "See `src\\store.py`.\n")
    project.mend("--staged")
    assert project.read("AGENTS.md") == "See `src\\db\\store.py`.\n"


DRAWINGS = [
    "src/\n├── app.py      # entry\n├── db/\n│   └── store.py\n└── ui.py",
    "my-project/\n└── src/\n    ├── app.py\n    ├── db/\n    │   └── store.py\n    └── ui.py",
    ".\n`-- src\n    |-- app.py\n    |-- db\n    |   `-- store.py\n    `-- ui.py",
    "src/\n  app.py\n  db/\n    store.py   # queries\n  ui.py",
]


@pytest.mark.parametrize("drawing", DRAWINGS)
def test_an_entry_of_a_drawn_tree_is_renamed(project, drawing):
    text = f"```\n{drawing}\n```\n"
    moved(project, text, "src/db/store.py", "src/db/queries.py", **{"src/ui.py": "ui"})
    project.mend("--staged")
    assert project.read("AGENTS.md") == text.replace("store.py", "queries.py")


def test_a_drawn_folder_that_left_is_one_finding_without_a_patch(project):
    moved(
        project,
        f"```\n{DRAWINGS[0]}\n```\n",
        "src/db/store.py",
        "db/store.py",
        **{"src/ui.py": "u"},
    )
    (finding,) = project.findings("--staged")
    assert (finding["subject"], finding["patch"]) == ("db/", None)


def test_the_wrong_case_is_respelled(project):
    project.commit({"AGENTS.md": "Fill in `.github/PR.md`.\n", ".github/pr.md": ""})
    assert project.found() == [("wrong-case", ".github/PR.md")]
    project.mend()
    assert project.read("AGENTS.md") == "Fill in `.github/pr.md`.\n"


def test_a_path_that_never_existed_is_minor(project):
    project.commit({"AGENTS.md": "Tools are in `src/tools/`.\n", "src/app.py": ""})
    (finding,) = project.findings()
    assert (finding["rule"], finding["fails"]) == ("instructions/missing-path", False)


def test_a_new_mention_of_a_long_gone_path_is_stale(project):
    moved(project, "Be brief.\n")
    project.commit()
    project.stage({"AGENTS.md": "Queries live in `src/store.py`.\n"})
    assert project.found("--staged") == [("stale-path", "src/store.py")]


def test_a_removed_definition_is_minor_until_its_last_one_goes(project):
    text = "Call `load_rows()`, or use `RowCache`.\n"
    code = "def load_rows(): ...\nclass RowCache: ...\n"
    project.commit({"AGENTS.md": text, "a.py": code, "b.py": "class RowCache: ...\n"})
    project.stage({"a.py": "def fetch(): ...\n"})
    (finding,) = project.findings("--staged")
    assert (finding["subject"], finding["severity"]) == ("load_rows", "minor")
    assert project.found() == [("removed-identifier", "load_rows")]


def test_a_plain_word_that_the_code_still_uses_is_not_a_removed_identifier(project):
    files = {"a.js": "function require() {}\n", "b.js": "require('x')\n"}
    project.commit({"AGENTS.md": "Never call `require()`.\n", **files})
    project.stage({"a.js": None})
    assert project.found("--staged") == []


def test_the_right_spelling_excuses_another_only_in_its_own_sentence(project):
    text = "Keep `src/store.py`, since the job\nrejects `src/STORE.py`. Read `src/Store.py`.\n"
    project.commit({"AGENTS.md": text, "src/store.py": "x = 1\n"})
    assert project.found() == [("wrong-case", "src/Store.py")]


def test_a_folder_and_its_files_are_one_cause(project):
    text = "Notes are in `notes/`.\n\nRead `notes/plan.md` first.\n"
    project.commit({"AGENTS.md": text, "notes/plan.md": "Plan.\n"})
    project.stage({"notes/plan.md": None})
    assert "2 places: important: `notes/` was deleted" in project.run("--staged").out


@pytest.mark.parametrize(("code", "severity"), [('"notes/" + name', "minor"), ("1", "important")])
def test_a_folder_below_one_that_the_program_writes(project, code, severity):
    files = {"AGENTS.md": "Read `notes/team/plans/` first.\n", "sync.py": f"place = {code}\n"}
    project.commit(files | {"notes/team/plans/one.md": "Plan.\n"})
    project.commit({"notes/team/plans/one.md": None})
    assert [finding["severity"] for finding in project.findings()] == [severity]
