"""`--verbose` says why a mention got no finding."""

FILES = {"AGENTS.md": "# Rules\n\nTests go in `src/test_foo.py`.\n", "src/app.py": ""}


def test_a_reason_is_noted_only_on_request(project):
    project.commit(FILES)
    assert project.report()["notes"] == []
    notes = project.report("--verbose")["notes"]
    assert notes == ["AGENTS.md:3: passed over `src/test_foo.py`: placeholder"]


def test_the_notes_change_no_finding(project):
    project.commit({**FILES, "CLAUDE.md": "<!-- trueup: ignore[stale-path] old -->\nBe brief.\n"})
    assert project.findings("--verbose") == project.findings() != []
