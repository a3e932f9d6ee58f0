import pytest

import trueup
from trueup.model import TrueupError
from trueup.report import render


@pytest.fixture
def moved(project):
    text = "Queries live in `src/store.py`. See [the guide](guide.md).\n"
    project.commit({"AGENTS.md": text, "src/store.py": "x = 1\n"})
    project.move("src/store.py", "src/db.py")
    return project


@pytest.mark.parametrize(
    ("arguments", "flags", "subjects"),
    [
        ({}, [], ["src/store.py", "guide.md"]),
        ({"staged": True}, ["--staged"], ["src/store.py"]),
        ({"base": "main"}, ["--base", "main"], ["src/store.py"]),
        ({"only": ["specs"]}, ["--only", "specs"], []),
        ({"only": "instructions"}, ["--only", "instructions"], ["src/store.py", "guide.md"]),
    ],
)
def test_it_gives_the_report_of_the_command(moved, arguments, flags, subjects):
    report = trueup.check(moved.path / "src", **arguments)
    assert [finding.subject for finding in report.findings] == subjects
    result = moved.run(*flags, "--format", "sarif")
    assert (report.exit_status, render(report, "sarif")) == (result.status, result.out)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"base": "mian"}, "did you mean `main`"),
        ({"only": ["spec"]}, "did you mean `specs`"),
        ({"base": "main", "staged": True}, "give one of them"),
    ],
)
def test_bad_arguments_name_their_cause(moved, arguments, cause):
    with pytest.raises(TrueupError, match=cause):
        trueup.check(moved.path, **arguments)


def test_a_second_call_sees_an_edit(moved):
    assert len(trueup.check(moved.path).findings) == 2
    moved.write({"guide.md": "# Guide\n"})
    assert len(trueup.check(moved.path).findings) == 1
