"""spec-kit: `specs/NNN-name/`. Each feature counts from `FR-001`, and is cited by the bare ID."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from trueup.auditors.specs.feature import Feature, Peers, Reference, line_around, prose_of
from trueup.auditors.specs.ids import parts_of, shape_of
from trueup.auditors.specs.lines import (
    HEADING,
    item_end,
    requirement_at,
    section_end,
    span_in,
    visible_lines,
)
from trueup.auditors.specs.model import Certainty, CitedId, Format, Requirement, Status
from trueup.model import Source

_NUMBER = r"\d{1,6}+[A-Za-z]?"
_END = r"(?![A-Za-z0-9])"
_ID = (
    r"(?:NFR|FR|SC)-(?:[A-Z][A-Z0-9]{0,11}-|[A-Z]{1,4})?"
    rf"{_NUMBER}(?:[-.]{_NUMBER}){{0,3}}{_END}"
)
_ANY = re.compile(_ID)
_DEFINITION = re.compile(
    r"[ \t>]*+(?:(?P<heading>#{2,6} )|(?P<row>\|)|(?P<bullet>(?:[-*+]|\d{1,4}[.)]) ))?[ \t]*+"
    rf"(?:\[.\] *)?(?:[^\x00-\x7f\w]{{1,2}} )?(?P<opening>[*_`~\[]{{0,4}})(?P<id>{_ID})"
    r"(?![*_`]{0,2} ?(?:[,/〜~～&]|\.\.|[-–] ?(?:N?FR|SC)-)(?!~))"
    r"[*_`~\]]{0,4}+"
    r"(?P<separator>(?: ?[(（\[][^()（）\n]{0,200}[)）\]]\*{0,2})? ?[:：|—–.-]\*{0,2})?[ \t]*+"
)
_THROUGH = re.compile(
    rf"(?: ?(?:[-–〜~～…]|\.{{2,3}}) ?| to | through )(?P<id>{_ID})"
    rf"|(?:[–〜~～…]|\.{{2,3}})(?P<number>{_NUMBER}){_END}"
)
# What precedes the end of a longer name, such as `DESC-001` or `WEB-FR-001`.
_INSIDE_NAME = re.compile(r"(?<=[A-Za-z0-9])|(?<=[A-Z]-)")
_CELL = re.compile(r"[^|\s](?:\\.|[^|\\])*(?<=\S)")
_SHORT = re.compile(rf"/(?P<number>{_NUMBER}){_END}")
# A line may name an ID in order to say that it is gone.
_DISOWNED = re.compile(r"orphan|retired|removed|deleted|dropped|obsolete|superseded|former|~~")
# The least rank of an ID that is bold, or a heading.
_PROMINENT = 4


class _Entry(NamedTuple):
    """A line that leads with an ID."""

    line: int
    match: re.Match[str]
    # Its rank, and then how early its part of the file comes.
    weight: tuple[int, int]


class SpecKitFeature(Feature):
    format = Format.SPEC_KIT
    spec_names = ("spec.md",)
    binding_names = ("spec.md", "plan.md", "tasks.md", "task.md")

    def read(self, source: Source) -> list[Requirement]:
        lines = visible_lines(source)
        entries: list[_Entry] = []
        chapter = section = 0
        for number, line in enumerate(lines, 1):
            if (match := _DEFINITION.match(line)) and (rank := _rank(match)):
                part = chapter if rank >= _PROMINENT else section
                entries.append(_Entry(number, match, (rank, -part)))
            elif heading := HEADING.match(line):
                section = number
                if len(heading["level"]) < 3:
                    chapter = number
        # Summaries and clarifications repeat an ID in a weaker form, or in another part.
        best: dict[str, tuple[int, int]] = {}
        for _, match, weight in entries:
            best[match["id"]] = max(weight, best.get(match["id"], weight))
        entries = [each for each in entries if each.weight == best[each.match["id"]]]
        bounds = [each.line for each in entries[1:]] + [len(lines) + 1]
        return [
            _requirement(source, lines, each.line, each.match, before)
            for each, before in zip(entries, bounds, strict=False)
        ]

    def id_at(self, text: str, start: int) -> CitedId | None:
        match = _ANY.match(text, start)
        return _mention(match) if match else None

    def lookup(self, name: str) -> Requirement | None:
        """`FR-030b` may mean clause "(b)" of FR-030, and `FR-030.2` its second point."""
        if found := self.by_id.get(name):
            return found
        if name[-1].isalpha() and (whole := self.by_id.get(name[:-1])):
            return whole if re.search(rf"(?<!\w){name[-1]}[).]", whole.verbatim) else None
        return self.by_id.get(name.rpartition(".")[0])

    def resolve(self, mention: CitedId) -> list[str]:
        if not mention.through:
            return super().resolve(mention)
        # Features leave gaps in their numbers, so a range need not end on a requirement.
        found = self.between(mention.id, mention.through)
        return found or super().resolve(mention._replace(through=None))

    @classmethod
    def search_words(cls, peers: Peers) -> Iterable[str]:
        return "FR-", "SC-"

    @classmethod
    def references_in_code(cls, text: str, peers: Peers) -> Iterator[Reference]:
        return cls._references(text, peers, peers.named_in(text))

    def references_in(self, source: Source, peers: Peers) -> Iterator[Reference]:
        own = (each.span for each in self.requirements if each.path == source.path)
        definitions = {source.offset(span.line, span.column) for span in own}
        found = self._references(prose_of(source), peers, [self])
        return (each for each in found if each[0].start not in definitions)

    @staticmethod
    def _references(text: str, peers: Peers, in_file: list[Feature]) -> Iterator[Reference]:
        """An ID dangles only if no feature defines it, as specs cite each other's unannounced."""
        for mention in _mentions(text, peers):
            before, after = line_around(text, mention.start, mention.end)
            owners = _owners(mention.id, peers)
            if mention.through and not owners:
                owners = _owners(mention.through, peers)
            named = peers.named_in(f"{before} {after}") or in_file
            feature = named[0] if len(named) == 1 else None
            is_short = mention.certainty is Certainty.GUESSED
            mention = mention._replace(certainty=_certainty(before, after))
            if not owners:
                # Beside IDs like `FR-001`, `FR-75` is a part of France and `FR-4` a material.
                is_id = shape_of(mention.id) in peers.shapes or mention.certainty is Certainty.EXACT
                if is_id and not is_short:
                    yield mention, feature
                continue
            if feature and mention.id in feature.by_id:
                yield mention, feature
                continue
            if feature and feature not in owners:
                yield mention._replace(certainty=Certainty.BORROWED), feature
            if len(meant := [each for each in named if each in owners] or owners) == 1:
                yield mention, meant[0]
            else:
                peers.ambiguous.add(mention.id)


def _rank(match: re.Match[str]) -> int:
    """How surely a line defines its ID. It is 0 for a sentence that merely starts with one."""
    if "~" in match["opening"]:
        return 1
    if match["row"]:
        return 2
    if match["heading"] or "**" in match["opening"]:
        return _PROMINENT + bool(match["separator"])
    return 3 if match["separator"] else 0


def _requirement(
    source: Source, lines: list[str], number: int, match: re.Match[str], before: int
) -> Requirement:
    span = span_in(source, number, match.span("id"))
    if match["heading"]:
        last = section_end(lines, number, before)
    else:
        last = number if match["row"] else item_end(lines, number, before)
    found = requirement_at(source, match["id"], span, match.end(), last)
    if match["row"]:
        cells = _CELL.finditer(lines[number - 1], match.end())
        if cell := max(cells, key=lambda each: len(each[0]), default=None):
            found = replace(found, text=cell[0], text_span=span_in(source, number, cell.span()))
    elif match["heading"]:
        # A rewording replaces the body, and must not run into the heading.
        body = next((n for n in range(number + 1, last + 1) if lines[n - 1].strip()), 0)
        if 0 < body <= found.text_span.end_line:
            found = replace(found, text_span=replace(found.text_span, line=body, column=1))
    return replace(found, status=Status.OTHER) if "~" in match["opening"] else found


def _mention(match: re.Match[str]) -> CitedId:
    """The ID that was matched, or the range that it opens."""
    if through := _THROUGH.match(match.string, match.end()):
        last = through["id"] or parts_of(match[0]).series + through["number"]
        return CitedId(match[0], match.start(), through.end(), last)
    return CitedId(match[0], *match.span())


def _mentions(text: str, peers: Peers) -> Iterator[CitedId]:
    done = 0
    for match in _ANY.finditer(text):
        start = match.start()
        if start < done or _INSIDE_NAME.match(text, start):
            continue
        mention = _mention(match)
        # `FR-020-022` is one ID where it is defined so, and else a range or a part of FR-020.
        first, _, number = mention.id.rpartition("-")
        if not peers.defining(mention.id) and peers.defining(first):
            last = parts_of(first).series + number
            is_range = peers.defining(last) and parts_of(last) > parts_of(first)
            mention = mention._replace(id=first, through=last if is_range else None)
        yield mention
        done = mention.end
        while short := _SHORT.match(text, done):
            name, done = parts_of(mention.id).series + short["number"], short.end()
            yield CitedId(name, *short.span("number"), certainty=Certainty.GUESSED)


def _owners(name: str, peers: Peers) -> list[Feature]:
    if owners := peers.defining(name):
        return owners
    wholes = (*peers.defining(name[:-1]), *peers.defining(name.rpartition(".")[0]))
    return [each for each in dict.fromkeys(wholes) if each.lookup(name)]


def _certainty(before: str, after: str) -> Certainty:
    if before.endswith("@spec "):
        return Certainty.EXACT
    is_value = before[-1:] in ("'", '"') and after[:1] == before[-1]
    if is_value:
        return Certainty.GUESSED
    is_disowned = _DISOWNED.search((before + after).lower())
    return Certainty.DOUBTFUL if is_disowned else Certainty.LIKELY
