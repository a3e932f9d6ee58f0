"""Telling a rule that is out of order from one that lacks some text. Rules are never reordered."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from trueup.auditors.protocol.checks import items
from trueup.auditors.protocol.document import Document, Patch, Splice
from trueup.auditors.protocol.outline import Item, Range, plain_title
from trueup.auditors.protocol.pack import Check
from trueup.auditors.protocol.patterns import phrase_matches

_MAX_RULES = 200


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
