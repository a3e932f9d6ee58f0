"""Finding auditors and rules by name. Nothing is imported before it is needed."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib import import_module

from trueup import auditors
from trueup.auditors.contract import Context, Outcome
from trueup.engine.own_rules import OWN_RULES
from trueup.model import Rule, TrueupError, nearest

_FOLDER = os.path.dirname(auditors.__file__)

AUDITORS = ("instructions", "protocol", "roles", "specs", "health", "differential")
# `differential` costs money, so only its own command runs it; `health` runs on request.
CHECKABLE = tuple(name for name in AUDITORS if name != "differential")
BY_DEFAULT = tuple(name for name in CHECKABLE if name != "health")
# The prefix of the rules that are about trueup's own markers.
ENGINE = "trueup"


def has_work(name: str, context: Context) -> bool:
    return bool(import_module(f"trueup.auditors.{name}").has_work(context))


def audit(name: str, context: Context) -> Outcome:
    """The auditor's outcome, with all its rules."""
    outcome: Outcome = import_module(f"trueup.auditors.{name}.audit").audit(context)
    return replace(outcome, rules=[*rules_of(name).values(), *outcome.rules])


def examples_file(name: str) -> str:
    folder = os.path.dirname(__file__) if name == ENGINE else os.path.join(_FOLDER, name)
    return os.path.join(folder, "examples.toml")


@cache
def rules_of(name: str) -> dict[str, Rule]:
    rules = OWN_RULES if name == ENGINE else import_module(f"trueup.auditors.{name}.audit").RULES
    return {rule.id: rule for rule in rules}


def all_rules() -> dict[str, Rule]:
    return {key: rule for name in (*AUDITORS, ENGINE) for key, rule in rules_of(name).items()}


def names_rule(name: str, rule_id: str) -> bool:
    """A rule goes by its id, by the part after the slash, or by its auditor's name."""
    return name.lower() in (rule_id.lower(), *rule_id.lower().split("/", 1))


def check_auditors(names: Iterable[str], where: str) -> None:
    for name in names:
        if name in AUDITORS and name not in CHECKABLE:
            raise TrueupError(f"{where}: `{name}` costs money, so only `trueup {name}` runs it")
        if name not in CHECKABLE:
            raise TrueupError(f"{where}: unknown auditor `{name}`{nearest(name, CHECKABLE)}")


def is_built_in(name: str) -> bool:
    owner = name.partition("/")[0]
    owners = [owner] if owner in (*AUDITORS, ENGINE) else [*AUDITORS, ENGINE]
    return any(names_rule(name, rule_id) for each in owners for rule_id in rules_of(each))


def check_rules(names: Iterable[str], where: str, declared: Iterable[str] = ()) -> None:
    """Refuse a name that fits no rule. `declared` are the ids of rules that users' packs add."""
    for name in names:
        if not any(names_rule(name, rule_id) for rule_id in declared) and not is_built_in(name):
            raise TrueupError(f"{where}: unknown rule `{name}`{nearest_rule(name, declared)}")


def nearest_rule(name: str, declared: Iterable[str] = ()) -> str:
    ids = [*all_rules(), *declared]
    return nearest(name, ids if "/" in name else {part for i in ids for part in i.split("/", 1)})
