import pytest

from tests.auditors.specs.features import DELTA, MAIN, OPENSPEC, cited_in, edited, ids_in, verdicts

OTHER = "openspec/changes/other/specs/oven/spec.md"


def delta(operation, name):
    return f"## {operation} Requirements\n\n### Requirement: {name}\nIt SHALL.\n\n"


def rename(old, new):
    ends = f"- FROM: `### Requirement: {old}`\n- TO: `### Requirement: {new}`\n"
    return f"## RENAMED Requirements\n{ends}"


def test_only_main_specs_define():
    nested = "## ADDED Requirements\n### requirement: Glow\n```\n### Requirement: Sample\n```\n"
    files = OPENSPEC | {"openspec/specs/oven/lamp/spec.md": nested, OTHER: delta("ADDED", "Fan")}
    assert sorted(ids_in(files)) == ["Glow", "Timer", "Timer alarm"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({DELTA: delta("MODIFIED", "Bell")}, ["Bell"]),
        ({DELTA: delta("modified", "timer alarm")}, ["timer alarm"]),
        ({DELTA.replace("oven", "lamp"): delta("MODIFIED", "Timer")}, ["Timer"]),
        ({DELTA: delta("MODIFIED", "Bell"), OTHER: delta("ADDED", "Bell")}, []),
        ({DELTA: delta("MODIFIED", "Bell") + rename("Timer", "Bell")}, []),
        ({DELTA: delta("MODIFIED", "Timer") + rename("Timer", "Bell")}, ["Timer"]),
        ({DELTA: rename("Gong", "Bell")}, ["Gong"]),
        ({DELTA: rename("Gong", "Timer")}, []),
        ({DELTA: delta("ADDED", "Timer") + delta("REMOVED", "Gong")}, []),
        ({DELTA: f"## MODIFIED Requirements\n```\n{delta('MODIFIED', 'Bell')}```\n"}, []),
        ({DELTA.replace("louder", "archive/2026-01-01-a"): delta("MODIFIED", "Bell")}, []),
    ],
)
def test_a_delta_needs_the_requirement_that_it_alters(project, files, expected):
    project.commit(OPENSPEC)
    project.stage(files)
    assert verdicts(project, "check", "--staged") == [
        ("unmatched-delta", x, True) for x in expected
    ]


@pytest.mark.parametrize("args", [("check", "--base", "HEAD~1"), ("specs",)])
def test_a_renamed_heading_gets_patches_for_deltas_and_code(project, args):
    project.commit(OPENSPEC | {"a.py": "# @spec oven/timer-alarm rings\n"})
    project.commit(edited(OPENSPEC, MAIN, "Timer alarm", "End signal"))
    project.mend(*args)
    assert "Requirement: End signal\n" in project.read(DELTA)
    assert project.read("src/alarm.py").startswith("# @spec oven/End signal\n")
    assert project.read("a.py") == "# @spec oven/end-signal rings\n"
    assert project.found(*args) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@spec oven/Timer", "oven/timer"),
        ("@spec oven/Timer alarm - the bell", "oven/timer-alarm"),
        ("@spec oven/Timer alarm, oven/Timer.", "oven/timer-alarm oven/timer"),
        ('@spec oven/"Timer alarm" rings', "oven/timer-alarm"),
        ("@spec oven/lamp/On/off (by hand)", "oven/lamp/on-off-by-hand"),
        ("@spec oven/Timer bell", ""),
        ("Requirement: Timer alarm", "oven/timer-alarm"),
        ("### Requirement: Timer alarm", ""),
    ],
)
def test_each_form_of_reference(text, expected):
    lamp = {"openspec/specs/oven/lamp/spec.md": "### Requirement: On/off (by hand)\nIt SHALL.\n"}
    assert cited_in(OPENSPEC | lamp | {"a.js": f"// {text}\n"}, "a.js") == expected.split()


def test_code_may_cite_what_a_change_is_about_to_add(project):
    code = "# @spec lamp/Glow\n# @spec lamp/Dim\n# @spec docs/oven.md\n"
    project.commit({DELTA.replace("oven", "lamp"): delta("ADDED", "Glow"), "a.py": code})
    assert project.found("specs") == [("dangling-citation", "Dim")]


def test_two_changes_to_one_requirement_get_a_note(project):
    project.commit(OPENSPEC | {OTHER: OPENSPEC[DELTA]})
    report = project.report("check")
    assert report["findings"] == []
    assert any("`louder` and `other` each modify `Timer alarm`" in x for x in report["notes"])


def test_a_finished_change_wants_archiving(project):
    tasks = "openspec/changes/louder/tasks.md"
    project.commit(OPENSPEC | {tasks: "- [x] 1.1 Beep\n- [ ] 1.1 Test\n"})
    assert project.found("specs") == []
    project.stage({tasks: "- [x] 1.1 Beep\n- [x] 1.1 Test\n"})
    assert verdicts(project, "check", "--staged") == [("unarchived-change", "louder", False)]
