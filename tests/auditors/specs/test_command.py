import subprocess
import sys

import pytest

from tests.auditors.specs.oven import BEEP, CODE, INDEX, OVEN, PAUSE, SPECS, TESTS
from tests.support import ROOT, trueup
from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo.repository import Repository


@pytest.fixture
def oven(project):
    project.commit(OVEN)
    return project


def touched(project):
    return project.report("check", "--base", "main").get("touched_requirements", [])


def test_the_json_lists_each_requirement(oven):
    first, second = oven.report("specs")["requirements"]
    assert second["id"] == "OVEN-002"
    assert first == {
        "id": "OVEN-001",
        "status": "done",
        "text": "When the timer ends, the oven shall beep.",
        "path": SPECS,
        "line": 1,
        "segment": "oven",
        "project": ".",
        "format": "lid",
        "feature": "oven",
        "citations": [
            {
                "path": path,
                "line": 1,
                "test": test,
                "region": {"line": 2, "end_line": 3, "grammar": "python"},
            }
            for path, test in (("src/oven.py", False), ("tests/test_oven.py", True))
        ],
    }


def test_coverage_by_segment(oven):
    lamp = "- [x] LAMP-1: Glows.\n- [ ] LAMP-2: Dims.\n- [D] LAMP-3: Sings.\n"
    oven.write({"docs/specs/lamp-specs.md": lamp, "a.py": "# @spec LAMP-2\n"})
    rows = [line.split() for line in oven.run("specs").out.splitlines()[-3:]]
    assert rows == [
        ["docs/specs/lamp-specs.md", "3", "1", "1", "1", "1", "0", "0%"],
        ["oven", "2", "2", "0", "0", "2", "2", "100%"],
        ["Total", "5", "3", "1", "1", "3", "2", "66%"],
    ]
    assert "| oven | 2 | 2 |" in oven.run("specs", "--format", "markdown").out
    assert "coverage" not in oven.run("check").out


def test_an_overview_has_the_coverage_whatever_the_change(oven):
    oven.write({"README.md": "Hello.\n"})
    repo = Repository.open(str(oven.path))
    report = run(repo.since("main"), Request(options={"overview": True}))
    repo.close()
    assert [section.title for section in report.sections] == ["Requirement coverage"]
    assert len(report.data["requirements"]) == 2


def test_an_id_shows_the_requirement_with_its_code_and_tests(oven):
    oven.write({"a.py": "# @spec OVEN-404\n"})
    result = oven.run("specs", "oven-002")
    shown = ["the oven shall pause.", "Code: src/oven.py:6-8", "oven.pause()", "Test: ", "run()"]
    places = [result.out.index(part) for part in shown]
    assert places == sorted(places) and "beep" not in result.out and result.status == 0
    assert [each["id"] for each in oven.report("specs", "OVEN-002")["requirements"]] == ["OVEN-002"]


def test_an_unknown_id_is_refused_with_the_nearest(oven):
    result = oven.run("specs", "OVEN-012")
    assert (result.status, result.out) == (2, "")
    assert "unknown requirement `OVEN-012`" in result.err and "`OVEN-002`" in result.err


def test_a_repository_without_requirements_says_where_they_go(project):
    assert "docs/specs" in project.run("specs").out
    assert project.report("specs")["requirements"] == []


def test_it_says_where_indentation_stood_in(oven):
    oven.write({"Oven.swift": "// @spec OVEN-001\nfunc beep() {\n}\n"})
    [note] = oven.report("specs")["notes"]
    assert "`*.swift`" in note and "indentation" in note


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"src/oven.py": CODE.replace("pause", "halt")}, ["OVEN-002"]),
        (
            {"src/oven.py": CODE.replace("    oven.beep()", "    ...\n    oven.beep()")},
            ["OVEN-001"],
        ),
        ({"tests/test_oven.py": TESTS.replace("run", "walk")}, ["OVEN-001", "OVEN-002"]),
        ({SPECS: BEEP.replace("beep", "ring") + PAUSE}, ["OVEN-001"]),
        ({SPECS: BEEP + PAUSE + "- [ ] OVEN-003: New.\n"}, ["OVEN-003"]),
        ({"src/oven.py": "import os\n\n" + CODE.replace("burn", "steam")}, []),
        ({"src/oven.py": None, "lib/stove.py": CODE}, []),
        ({SPECS: PAUSE + BEEP.replace("[x]", "[!]")}, []),
    ],
)
def test_touched_requirements(oven, edit, expected):
    oven.write(edit)
    assert touched(oven) == expected


def test_the_review_lists_them_once_with_the_command_and_never_fails(oven):
    oven.write({"src/oven.py": CODE.replace("pause", "halt"), "b.py": "# @spec OVEN-002\nx = 1\n"})
    result = oven.run("check", "--base", "main", "--format", "markdown", "--fail-on", "minor")
    assert result.status == 0
    assert result.out.count("| OVEN-002 | oven | done | code |") == 1
    assert result.out.count("`trueup differential OVEN-002`") == 1


@pytest.mark.parametrize(
    "files",
    [
        {INDEX: None},
        {"CLAUDE.md": "## LID Experimental\nbidirectional-differential:\n  ambient: false\n"},
        {"AGENTS.md": "## LID Experimental\nbidirectional-differential:\n  ambient: false\n"},
    ],
)
def test_no_advice_without_the_overlay_or_against_the_setting(oven, files):
    oven.commit(files)
    oven.write({"src/oven.py": CODE.replace("pause", "halt")})
    assert "differential" not in oven.run("check", "--base", "main").out
    assert touched(oven) == []


@pytest.mark.parametrize(("path", "is_audited"), [("src/lamp.py", False), ("src/oven.py", True)])
def test_a_commit_that_touches_no_citation_loads_nothing(oven, path, is_audited):
    oven.commit({"src/lamp.py": "x = 1\n"})
    oven.stage({path: oven.read(path) + "y = 2\n"})
    oven.run("--staged")
    script = (
        "import sys, trueup.cli.main as m; m.main(['hook', '--only', 'specs']); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=oven.path, capture_output=True)
    heavy = {"trueup.auditors.specs.survey", "tree_sitter"}
    assert heavy & set(done.stdout.decode().split()) == (heavy if is_audited else set())


def test_the_samples_in_this_repository_are_no_citations():
    assert trueup("-C", ROOT, "specs", "--format", "json").json["findings"] == []
