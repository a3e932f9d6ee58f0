"""A change answers only for what it introduces."""

DEBT = "Some words that make this file its own.\n\nRead [it](gone.md).\n"


def test_old_debt_survives_moved_lines_and_a_rename(project):
    project.commit({"AGENTS.md": DEBT})
    (before,) = project.findings()
    project.stage({"AGENTS.md": "# Title\n\n" + DEBT})
    assert project.found("--staged") == []
    assert project.findings()[0]["fingerprint"] == before["fingerprint"]
    project.move("AGENTS.md", "CLAUDE.md")
    assert project.found("--staged") == []


def test_rewording_a_line_of_old_debt_is_not_new(project):
    project.commit({"AGENTS.md": DEBT})
    project.stage({"AGENTS.md": DEBT.replace("Read", "Study")})
    assert project.found("--staged") == []


def test_a_second_mention_is_reported_where_it_was_added(project):
    project.commit({"AGENTS.md": DEBT})
    project.stage({"AGENTS.md": "Also [this](gone.md).\n\n" + DEBT})
    assert [finding["line"] for finding in project.findings("--staged")] == [1]


def test_removing_a_suppression_brings_its_finding_in(project):
    project.commit({"AGENTS.md": "[a](gone.md) <!-- trueup: ignore[dead-link] -->\n"})
    project.stage({"AGENTS.md": "[a](gone.md)\n"})
    assert project.found("--staged") == [("dead-link", "gone.md")]


def test_nothing_is_written(project):
    project.commit({"AGENTS.md": "See `src/a.py`.\n", "src/a.py": "a"})
    project.move("src/a.py", "src/b.py")

    def snapshot():
        return {path: path.read_bytes() for path in project.path.rglob("*") if path.is_file()}

    before = snapshot()
    for flags in ([], ["--staged"], ["--base", "HEAD"], ["--format", "patch"]):
        assert project.run(*flags).status == 1
    assert snapshot() == before
