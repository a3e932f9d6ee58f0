"""Reusing an auditor's findings while nothing that it looked at has changed."""

from __future__ import annotations

import zlib
from dataclasses import astuple
from typing import Any

from trueup.auditors.contract import Context, Outcome
from trueup.engine import registry
from trueup.engine.config import Config
from trueup.model import Edit, Finding, Fix, Rule, Severity, Span
from trueup.repo import cache
from trueup.repo.git_trees import WorkTree

# These depend on nothing but the tree, its history and the configuration, and have no overview.
_REMEMBERED = ("instructions",)


def audit(name: str, context: Context, config: Config) -> Outcome:
    """The auditor's outcome, with all its rules."""
    tree, repo = context.tree, context.repo
    is_whole = context.change is None and context.focus is None
    if name not in _REMEMBERED or not is_whole or not isinstance(tree, WorkTree):
        return registry.audit(name, context)
    key = f"{name}\0{repo.root}"
    state = [repo.head, repo.history_key, tree.digest(), repr(config.values)]
    known = cache.load("outcomes", key)
    if known and known["state"] == state and _still_holds(known, tree):
        for note in known["notes"]:
            repo.note(note)
        rules = [Rule(each[0], Severity(each[1]), *each[2:]) for each in known["rules"]]
        return Outcome(list(map(_finding, known["findings"])), rules=rules)
    context.history.prefetch()
    earlier_notes = len(repo.notes)
    outcome = registry.audit(name, context)
    memo = {
        "state": state,
        "reads": {path: _checksum(tree, path) for path in tree.paths_read},
        "ignored": tree.ignored_so_far,
        "notes": repo.notes[earlier_notes:],
        "rules": list(map(astuple, outcome.rules)),
        "findings": list(map(astuple, outcome.findings)),
    }
    # What a clone lacks today, it may have fetched tomorrow.
    if not memo["notes"] or repo.is_shallow:
        cache.store("outcomes", key, memo)
    return outcome


def _still_holds(known: Any, tree: WorkTree) -> bool:
    same_text = all(_checksum(tree, path) == each for path, each in known["reads"].items())
    return same_text and all(tree.is_ignored(p) == each for p, each in known["ignored"].items())


def _checksum(tree: WorkTree, path: str) -> str:
    source = tree.try_read(path)
    return f"{len(source.raw)} {zlib.crc32(source.data)}" if source else ""


def _finding(fields: list[Any]) -> Finding:
    rule, severity, span, subject, message, fix, *rest = fields
    edits = tuple(Edit(Span(*place), text) for place, text in fix[0]) if fix else ()
    return Finding(
        rule, Severity(severity), Span(*span), subject, message, fix and Fix(edits, fix[1]), *rest
    )
