"""A program written against release e90f650 keeps working."""

import dataclasses
import inspect
import json
from importlib import import_module
from pathlib import Path

import pytest

from trueup.auditors.contract import Context, Outcome
from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.model import Finding, Problem, Severity, Span, rule
from trueup.repo.repository import Repository
from trueup.report import FORMATS, render

# Each line is `module.Name` or `module.Name:member`, with any parameters. `=` marks a default.
RELEASED = (Path(__file__).parent / "stored/python_names.txt").read_text().splitlines()


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: line.partition("(")[0])
def test_a_released_name_takes_the_same_arguments(line):
    name, _, listed = line.removesuffix(")").partition("(")
    dotted, _, member = name.partition(":")
    module, _, attribute = dotted.rpartition(".")
    value = getattr(import_module(module), attribute)
    assert not member or hasattr(value, member)
    if released := listed.replace(",", " ").split():
        signature = inspect.signature(getattr(value, member) if member else value)
        now = [p.name + "=" * (p.default is not p.empty) for p in signature.parameters.values()]
        assert now[: len(released)] == released
        assert all(added.endswith("=") for added in now[len(released) :])


def test_a_run_and_its_formats(project):
    project.commit({"AGENTS.md": "Queries live in `src/store.py`.\n", "src/store.py": "a = 1\n"})
    project.move("src/store.py", "src/db.py")
    target = Repository.open(str(project.path)).staged()
    report = run(target, Request(auditors=("instructions",), options={"overview": True}))
    assert [each["subject"] for each in json.loads(render(report, "json"))["findings"]] == [
        "src/store.py"
    ]
    assert FORMATS[:8] == ("text", "json", "sarif", "github", "markdown", "patch", "html", "gitlab")
    fate = target.history.fate_of("src/store.py")
    assert (fate.path, fate.successor, fate.when) == ("src/store.py", "src/db.py", "in this change")
    assert "AGENTS.md" in target.tree.paths_read


def test_options_and_settings_may_be_plain_mappings(project):
    project.commit({"docs/specs/a-specs.md": "- [ ] **A-UI-001**: It shall beep.\n"})
    target = Repository.open(str(project.path)).whole()
    request = Request(("specs",), own_command=True, options={"requirements": ["A-UI-001"]})
    assert [each["id"] for each in run(target, request).data["requirements"]] == ["A-UI-001"]

    everything = target.repo, target.tree, target.history, lambda path: False, lambda each: True
    context = Context(*everything, settings={"files": []}, focus=frozenset({"a"}), suspects=[])
    assert (context.wants("a"), context.wants("b")) == (True, False)
    context.note("A base adds no note.")
    dataclasses.replace(context, suspects=None).note("A head does.")
    assert target.repo.notes == ["A head does."]


def test_a_rule_of_one_s_own():
    @rule("mine/loud", Severity.MINOR, judgment=True)
    def loud(word):
        """A word is loud."""
        yield Problem(Span("a.md"), word, "it is loud")

    expected = Finding("mine/loud", Severity.MINOR, Span("a.md"), "HEY", "it is loud", None, True)
    assert Outcome(list(loud("HEY"))).findings == [expected]
