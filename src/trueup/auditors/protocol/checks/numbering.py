"""Checks on the list of numbered rules."""

from __future__ import annotations

from collections.abc import Iterator

from trueup.auditors.protocol.checks import items
from trueup.auditors.protocol.document import Document, Fault, Patch, Scope, Verdicts
from trueup.auditors.protocol.pack import Check


def contiguous(check: Check, scope: Scope, doc: Document) -> Verdicts:
    rules = items.within(doc, scope.stretch)

    def patches() -> Iterator[Patch]:
        if renumbered := items.renumbered(scope.stretch, doc):
            yield Patch(renumbered)
        cited = [each.item for each in items.peers(check, doc) if isinstance(each.item, int)]
        last = max([item.number for item in rules] or cited or [1])
        yield from items.filled_up_to(last, check, scope.stretch, doc)

    if not rules:
        yield Fault("numbering", f"{scope.name} has no numbered rules", scope.anchor, patches)
    elif wrong := next(((n, item) for n, item in enumerate(rules, 1) if item.number != n), None):
        due, item = wrong
        numbers = ", ".join(str(each.number) for each in rules[max(due - 3, 0) : due + 2])
        yield Fault(
            "numbering",
            f"Rule {item.number} stands where Rule {due} is due (the numbers run {numbers})",
            item.digits,
            patches,
            "new numbers would break what other invariants expect of them, so decide on the order",
        )


def enough(check: Check, scope: Scope, doc: Document) -> Verdicts:
    rules, least = items.within(doc, scope.stretch), check.min_items or 0
    if len(rules) < least:
        yield Fault(
            "rule count",
            f"{scope.name} has {len(rules)} of at least {least} numbered rules",
            doc.outline.line_at(rules[-1].whole.start) if rules else scope.anchor,
            lambda: items.filled_up_to(least, check, scope.stretch, doc),
            "decide which rules to add",
        )
