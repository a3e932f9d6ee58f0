"""Adding numbered rules to a file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from trueup.auditors.protocol.checks import wording
from trueup.auditors.protocol.document import Document, Patch, Splice
from trueup.auditors.protocol.outline import Item, Range
from trueup.auditors.protocol.pack import Check

MAX_ADDED = 50


def within(doc: Document, stretch: Range) -> list[Item]:
    return [item for item in doc.outline.items if stretch.holds(item.whole.start)]


def peers(check: Check, doc: Document) -> list[Check]:
    """The pack's checks that look at a rule in the same list."""
    return [
        other
        for rule in doc.pack.rules
        if (rule.file or doc.pack.file) in (doc.path, doc.pack.file)
        for other in rule.checks
        if other.item is not None and other.section == check.section
    ]


def text_of(check: Check, doc: Document) -> tuple[str, str | None] | None:
    """A rule's text after its number, the host's or else the pack's, and a caveat."""
    original = wording.find_scope(check, doc.canon) if doc.canon else None
    if original and original.item:
        stretch = Range(original.item.digits.end + 1, original.item.whole.end)
        return wording.from_host(doc, stretch).lstrip(), None
    scaffolds = (each.scaffold for each in peers(check, doc) if each.item == check.item)
    scaffold = next(filter(None, scaffolds), None)
    return doc.render(scaffold) if scaffold else None


def title_of(check: Check, doc: Document) -> str:
    original = wording.find_scope(check, doc.canon) if doc.canon else None
    if doc.canon and original and original.item and original.item.is_bold:
        return doc.canon.outline.of(original.item.title)
    return str(check.title or check.item)


def filled_up_to(last: int, check: Check, stretch: Range, doc: Document) -> Iterator[Patch]:
    """Add every rule from 1 to `last` that is absent."""
    taken = {item.number for item in within(doc, stretch)}
    absent = [
        number for number in range(1, min(last, len(taken) + MAX_ADDED) + 1) if number not in taken
    ]
    texts, caveat = {}, None
    for number in absent:
        found = text_of(check.model_copy(update={"item": number}), doc)
        texts[number], doubt = found or (
            "**TODO**",
            f"Nothing gives Rule {number}'s text; write it.",
        )
        caveat = caveat or doubt
    if texts:
        yield Patch(inserted(texts, stretch, doc), caveat)


def inserted(texts: Mapping[int, str], stretch: Range, doc: Document) -> tuple[Splice, ...]:
    """Put each rule where its number belongs."""
    rules = within(doc, stretch)
    is_loose = doc.text.startswith("\n\n", rules[0].whole.end) if rules[1:] else doc.pack.bold_rules
    gap = "\n\n" if is_loose else "\n"
    if not rules:
        return _first_rules(gap.join(f"{n}. {text}" for n, text in texts.items()), stretch, doc)
    added: dict[int, str] = {}
    for number, text in texts.items():
        earlier = [item for item in rules if item.number < number]
        if earlier:
            offset = max(reversed(earlier), key=lambda item: item.number).whole.end
            added[offset] = f"{added.get(offset, '')}{gap}{number}. {text}"
        else:
            offset = rules[0].whole.start
            added[offset] = f"{added.get(offset, '')}{number}. {text}{gap}"
    return tuple(Splice(offset, offset, text) for offset, text in sorted(added.items()))


def _first_rules(text: str, stretch: Range, doc: Document) -> tuple[Splice, ...]:
    heading = doc.pack.rules_heading
    if stretch == doc.outline.whole:
        section = doc.outline.section(heading) if heading else None
        if not section:
            return doc.at_the_end(f"## {heading}\n\n{text}" if heading else text).splices
        stretch = section.whole
    return (Splice(stretch.end, stretch.end, f"\n\n{text}"),)


def renumbered(stretch: Range, doc: Document, first: int = 1) -> tuple[Splice, ...]:
    numbered = enumerate(within(doc, stretch), first)
    return tuple(Splice(*item.digits, str(n)) for n, item in numbered if item.number != n)
