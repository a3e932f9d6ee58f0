"""A change in a large repository reads few files, and finds what reading all of them would."""

import pytest

from tests.auditors.specs.oven import BEEP, CODE, OVEN, PAUSE, SPECS
from trueup.auditors.specs import citations, scope
from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo.repository import Repository

LAMP = "docs/specs/lamp-specs.md"
FILES = OVEN | {
    LAMP: "- [x] **LAMP-001** (alias `BULB-001`): It shall glow.\n- [x] LAMP-002: It shall dim.\n",
    "docs/specs/fan-specs.md": "- [x] **FAN-001**: It shall turn.\n",
    "src/lamp.py": "# @spec LAMP-001/002, LAMP-404\nx = 1\n",
    "tests/test_lamp.py": "# @spec BULB-001\nx = 1\n",
    "src/fan.py": "# @spec FAN-001\nx = 1\n",
}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"src/lamp.py": "# @spec LAMP-001/002, LAMP-404\nx = 2\n"}, []),
        ({"src/lamp.py": None}, [("last-citation-removed", "LAMP-002")]),
        ({"tests/test_lamp.py": ""}, [("untested", "LAMP-001")]),
        ({"src/oven.py": CODE + "# @spec HOB-001\n"}, [("dangling-citation", "HOB-001")]),
        ({SPECS: PAUSE}, [("dangling-citation", "OVEN-001")] * 2),
        ({SPECS: BEEP + PAUSE + BEEP}, [("duplicate-id", "OVEN-001")]),
    ],
)
def test_narrowing_changes_no_finding(project, monkeypatch, edit, expected):
    project.commit(FILES)
    project.stage(edit)
    assert project.found("check", "--staged") == expected

    parsed, parse = [], citations.annotations_in
    monkeypatch.setattr(scope, "MIN_FILES", 0)
    monkeypatch.setattr(citations, "annotations_in", lambda s: parsed.append(s.path) or parse(s))
    assert project.found("check", "--staged") == expected
    assert parsed and "src/fan.py" not in parsed


NAMING = FILES | {
    "docs/specs/hob-specs.md": "- [x] **HOB-001**: It shall obey `max_heat`, and `old_name`.\n",
    "src/hob.py": "# @spec HOB-001\nx = 1\n",
    "src/limits.py": "max_heat = 9\n",
    "docs/arrows/index.yaml": "arrows:\n  tap:\n    specs: plans/tap.md\n",
    "plans/tap.md": "- [ ] **TAP-001**: It shall drip.\n",
}


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize("min_files", [0, scope.MIN_FILES])
@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"src/limits.py": "top_heat = 9\n"}, [("specs/missing-identifier", "max_heat")]),
        ({"src/limits.py": None}, [("specs/missing-identifier", "max_heat")]),
        ({"src/limits.py": "max_heat = 8\n"}, []),
        ({"src/hob.py": "# @spec HOB-001\nx = 2\n"}, []),
        ({"plans/tap.md": "- [x] **TAP-001**: It shall drip.\n"}, [("specs/uncited", "TAP-001")]),
    ],
)
def test_each_file_that_a_rule_reads_starts_it(
    project, monkeypatch, edit, expected, min_files, shortcuts
):
    project.commit(NAMING)
    project.stage(edit)
    monkeypatch.setattr(scope, "MIN_FILES", min_files)
    request = Request(auditors=("specs",), shortcuts=shortcuts)
    findings = run(Repository.open(project.path).staged(), request).findings
    assert [(each.rule, each.subject) for each in findings] == expected
