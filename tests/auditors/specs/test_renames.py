import pytest

from tests.auditors.specs.oven import BEEP, CODE, OVEN, PAUSE, SPECS, TESTS

RENAMED = BEEP.replace("OVEN-001", "BELL-007") + PAUSE
GLOW = "- [ ] **OVEN-001**: The lamp shall glow.\n"
SHIFTED = BEEP.replace("001", "002") + PAUSE.replace("002", "003")


@pytest.fixture
def oven(project):
    project.commit(OVEN)
    return project


def test_a_rename_is_found_in_files_that_the_change_did_not_touch(oven):
    oven.stage({SPECS: RENAMED})
    findings = oven.findings("check", "--staged")
    assert [(f["path"], f["subject"], f["severity"]) for f in findings] == [
        ("src/oven.py", "OVEN-001", "important"),
        ("tests/test_oven.py", "OVEN-001", "important"),
    ]
    assert findings[0]["message"] == "`OVEN-001` became `BELL-007` in this change"
    for left, finding in zip((1, 0), findings, strict=True):
        oven.apply(finding["patch"])
        assert len(oven.findings("specs")) == left
    assert oven.read("src/oven.py") == CODE.replace("OVEN-001", "BELL-007")


@pytest.mark.parametrize("moved", [SPECS, "docs/intent/bell/bell-specs.md"])
def test_an_old_rename_is_found_in_history(oven, moved):
    commit = oven.commit({SPECS: None} | {moved: RENAMED})
    oven.commit({moved: RENAMED + "\nMore prose.\n"})
    assert oven.findings("specs")[0]["message"] == f"`OVEN-001` became `BELL-007` in {commit[:7]}"
    oven.mend("specs")
    assert oven.findings("specs") == []


def test_a_rename_with_new_words_needs_a_decision(oven):
    oven.stage({SPECS: RENAMED.replace("shall beep", "shall beep twice")})
    finding = oven.findings("check", "--staged")[0]
    assert "+# @spec BELL-007" in finding["patch"] and "text changed" in finding["caveat"]


def test_a_deleted_requirement_gets_no_patch(oven):
    commit = oven.commit({SPECS: PAUSE + GLOW.replace("001", "003")})
    finding = oven.findings("specs")[0]
    assert finding["patch"] is None and f"removed in {commit[:7]}" in finding["message"]


@pytest.mark.parametrize(
    ("specs", "first", "second"),
    [
        (GLOW + SHIFTED, "OVEN-002", "OVEN-003"),
        (SHIFTED, "OVEN-002", "OVEN-003"),
        (BEEP.replace("001", "002") + PAUSE.replace("002", "001"), "OVEN-002", "OVEN-001"),
    ],
)
def test_renumbering_moves_citations_whose_id_still_exists(oven, specs, first, second):
    oven.stage({SPECS: specs})
    assert {f["severity"] for f in oven.findings("check", "--staged")} == {"important"}
    oven.mend("check", "--staged")
    numbered = CODE.replace("OVEN-001", "{0}").replace("OVEN-002", "{1}")
    assert oven.read("src/oven.py") == numbered.format(first, second)
    assert oven.read("tests/test_oven.py").startswith(f"# @spec {first}, {second}\n")
    oven.stage()
    assert oven.findings("check", "--staged") == []


@pytest.mark.parametrize(
    ("written", "specs", "mended"),
    [
        ("OVEN-001/002", RENAMED, "BELL-007/OVEN-002"),
        ("OVEN-001 through OVEN-002", RENAMED, "BELL-007, OVEN-002"),
        ("OVEN-001..002", (BEEP + PAUSE).replace("OVEN", "HOB"), "HOB-001 through HOB-002"),
    ],
)
def test_shorthands_and_ranges_are_mended_too(project, written, specs, mended):
    project.commit(OVEN | {"tests/test_oven.py": TESTS.replace("OVEN-001, OVEN-002", written)})
    project.stage({SPECS: specs})
    project.mend("check", "--staged")
    assert project.read("tests/test_oven.py").startswith(f"# @spec {mended}\n")
    project.stage()
    assert project.findings("check", "--staged") == []


def test_a_duplicate_gets_the_next_free_number(oven):
    lamp = "docs/specs/lamp-specs.md"
    oven.stage({lamp: GLOW + GLOW.replace("glow", "dim"), "a.py": "# @spec OVEN-003\n"})
    findings = oven.findings("check", "--staged", "--select", "duplicate-id")
    assert [(f["path"], f["line"], f["fails"]) for f in findings] == [
        (lamp, 1, True),
        (lamp, 2, True),
    ]
    oven.mend("check", "--staged")
    assert [line[8:16] for line in oven.read(lamp).splitlines()] == ["OVEN-004", "OVEN-005"]
    assert oven.found("specs") == [("dangling-citation", "OVEN-003")]


def test_a_row_that_says_something_else_is_a_duplicate(oven):
    oven.write({SPECS: f"{BEEP}{PAUSE}\n| OVEN-001 | The lamp shall glow. |\n"})
    assert oven.found("specs") == [("duplicate-id", "OVEN-001")]


def test_a_new_citation_of_a_long_gone_id_gets_the_patch(oven):
    oven.commit({SPECS: RENAMED})
    oven.stage({"a.py": "# @spec OVEN-001\n"})
    [finding] = oven.findings("check", "--staged")
    assert finding["path"] == "a.py" and "+# @spec BELL-007" in finding["patch"]


def test_an_old_duplicate_of_a_cited_id_needs_a_decision(oven):
    oven.stage({SPECS: BEEP + PAUSE + GLOW})
    assert [each["caveat"] for each in oven.findings("check", "--staged")] == [None]
    oven.commit()
    assert "citations" in oven.findings("check")[0]["caveat"]
