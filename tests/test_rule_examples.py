"""The before and after that `trueup explain` shows are true."""

import pytest

from trueup.engine.examples import example_of
from trueup.engine.registry import all_rules

RULES = sorted(all_rules())
RUNNABLE = [rule for rule in RULES if (example := example_of(rule)) and example.offline]


def test_every_rule_has_an_explanation_and_an_example():
    assert [rule for rule in RULES if not example_of(rule)] == []
    assert [rule.id for rule in all_rules().values() if not rule.explanation] == []


@pytest.mark.parametrize("rule", RUNNABLE)
def test_the_rule_fires_before_and_not_after(project, rule, monkeypatch):
    example = example_of(rule)
    monkeypatch.chdir(project.path)
    project.commit(example.earlier)
    project.commit(dict.fromkeys(example.earlier) | example.before)
    assert rule in {finding["rule"] for finding in project.findings(*example.args)}

    project.stage(example.after | dict.fromkeys(example.remove))
    project.git("commit", "-q", "--amend", "--allow-empty", "--no-edit")
    assert rule not in {finding["rule"] for finding in project.findings(*example.args)}
