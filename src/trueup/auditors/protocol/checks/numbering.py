"""Checks on the list of numbered rules, and their order. Rules are never reordered."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from trueup.auditors.protocol.checks import items
from trueup.auditors.protocol.document import Document, Patch, Scope, Splice, Verdicts, Violation
from trueup.auditors.protocol.outline import Item, Range, plain_title
from trueup.auditors.protocol.pack import Check
from trueup.auditors.protocol.patterns import phrase_matches

_MAX_RULES = 200


def contiguous(check: Check, scope: Scope, doc: Document) -> Verdicts:
    rules = items.within(doc, scope.stretch)

    def patches() -> Iterator[Patch]:
        if renumbered := items.renumbered(scope.stretch, doc):
            yield Patch(renumbered)
        cited = [each.item for each in items.peers(check, doc) if isinstance(each.item, int)]
        last = max([item.number for item in rules] or cited or [1])
        yield from items.filled_up_to(last, check, scope.stretch, doc)

    if not rules:
        yield Violation("numbering", f"{scope.name} has no numbered rules", scope.anchor, patches)
    elif wrong := next(((n, item) for n, item in enumerate(rules, 1) if item.number != n), None):
        due, item = wrong
        numbers = ", ".join(str(each.number) for each in rules[max(due - 3, 0) : due + 2])
        yield Violation(
            "numbering",
            f"Rule {item.number} stands where Rule {due} is due (the numbers run {numbers})",
            item.digits,
            patches,
            "new numbers would break what other invariants expect of them, so decide on the order",
        )


def enough(check: Check, scope: Scope, doc: Document) -> Verdicts:
    rules, least = items.within(doc, scope.stretch), check.min_items or 0
    if len(rules) < least:
        yield Violation(
            "rule count",
            f"{scope.name} has {len(rules)} of at least {least} numbered rules",
            doc.outline.line_at(rules[-1].whole.start) if rules else scope.anchor,
            lambda: items.filled_up_to(least, check, scope.stretch, doc),
            "decide which rules to add",
        )


def disorder(check: Check, doc: Document) -> tuple[Callable[[], Iterator[Patch]], str] | None:
    """If the rule that a check looks at is another one, what may help and what to decide."""
    assert isinstance(check.item, int)
    number = check.item
    section = doc.outline.section(check.section) if check.section else None
    stretch = section.whole if section else doc.outline.whole
    peers = items.peers(check, doc)
    standing = doc.outline.item(number, stretch)
    if standing and _reads_as(standing, number, peers, doc):
        return None
    impostor = standing and _identity(standing, peers, doc)
    rules = items.within(doc, stretch)[:_MAX_RULES]
    stray = next((item for item in rules if _identity(item, peers, doc) == number), None)
    if not stray and (not impostor or (standing and _has_its_title(standing, check, doc))):
        return None
    if stray and standing and not impostor and _has_its_title(standing, check, doc):
        return None

    def patches() -> Iterator[Patch]:
        if renumbered := items.renumbered(stretch, doc):
            yield Patch(renumbered, has_to_suffice=True)
        if standing and not stray and (found := items.text_of(check, doc)):
            # It was dropped, and the later ones moved up.
            start = standing.whole.start
            added = Splice(start, start, f"{number}. {found[0]}\n\n")
            moved = items.renumbered(Range(start, stretch.end), doc, number + 1)
            yield Patch((added, *moved), found[1])

    if stray:
        return patches, f"its text stands as Rule {stray.number}, so decide on the rules' order"
    return patches, f"it has the text of Rule {impostor}, so decide on the rules' order"


def _identity(item: Item, peers: list[Check], doc: Document) -> int | None:
    """The number that the pack gives to a rule with this text."""
    numbers = [item.number, *(each.item for each in peers if isinstance(each.item, int))]
    return next((n for n in dict.fromkeys(numbers) if _reads_as(item, n, peers, doc)), None)


def _reads_as(item: Item, number: int, peers: list[Check], doc: Document) -> bool:
    return any(
        (check.title and any(phrase_matches(check.title, doc.text, item.title)))
        or any(doc.first_match(pattern, item.whole) for pattern in check.require)
        for check in peers
        if check.item == number
    )


def _has_its_title(item: Item, check: Check, doc: Document) -> bool:
    usual, _ = items.text_of(check, doc) or ("", None)
    title = plain_title(doc.outline.of(item.title))
    return bool(title) and plain_title(usual).startswith(title)
