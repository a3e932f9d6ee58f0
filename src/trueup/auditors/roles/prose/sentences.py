"""Cutting a template into sentences. They wrap over lines, and lists hang from a lead-in."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from trueup.auditors.roles.prose.words import VERBS, WORDS
from trueup.text.fences import fences

OPEN_QUOTE, CLOSE_QUOTE = "“", "”"
# Scripts without spaces: `\b` doesn't end a name there.
CJK = "\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f"
_LETTER = rf"[^\W_{CJK}]"
_WORD = rf"{_LETTER}++(?:[-_.'’]{_LETTER}++)*+"
_TOKEN = (
    rf"{_WORD}|[{CJK}]+|--to\b|--?>|=>|--?{_WORD}|<[^<>\n]{{1,60}}>|\{{[^{{}}\n]{{1,60}}\}}"
    rf"|(?<![\w`*])/{_WORD}|(?<=\s)--?(?=\s)|[,;:()/&+|=\"“”—–→⇒、。：（）]"
    # A cross before a sentence marks what not to do, so the sentence is no order.
    r"|[❌✗✘🚫⛔](?=\W{0,3}[A-Z][a-z])"
    r"""|[.!?](?=["'`*_)]{0,4}(?:\s|$))"""
)
_SPELLINGS = {"、": ",", "。": ".", "：": ":", "（": "(", "）": ")", "!": ".", "?": ".", "--": "-"}
_ABBREVIATIONS = frozenset({"e.g", "i.e", "vs", "cf"})
# A shell command and a comment are no instructions. One that is left open hides nothing.
_UNREAD = re.compile(r"\$\((?:[^()]++|\([^()]*+\))*+\)|<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)
_LINE = re.compile(
    r"^([ \t>]*+)(?:(#{1,6}) |([-*+•・]|\d+[.)])[ \t]+(?:\[.\] )?|(\|))?(.*)",
    re.MULTILINE,
)
_JAPANESE = re.compile(f"[{CJK}]")
_OPENERS = WORDS["negators"] | WORDS["adverbs"]
_CELL = re.compile(r"[^|]+")


class Token(NamedTuple):
    # In lower case, with one spelling for each mark.
    word: str
    text: str
    start: int
    end: int
    # The node that it names.
    node: str | None = None


class Kind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    CELL = auto()


@dataclass(eq=False, slots=True)
class Sentence:
    tokens: list[Token]
    kind: Kind
    # The number of its paragraph, list item or table row.
    block: int
    indent: int
    # What it hangs from: the line before its list, or its column's title.
    lead: Sentence | None
    words: list[str] = field(init=False)
    is_japanese: bool = field(init=False)

    def __post_init__(self) -> None:
        self.words = [token.word for token in self.tokens]
        self.is_japanese = bool(_JAPANESE.search("".join(self.words)))


class Names:
    """A team's nodes, as a template may spell them."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_word = {name.lower(): name for name in names}
        odd = [name for name in self._by_word if name and not re.fullmatch(_WORD, name)]
        choices = (rf"(?i:{re.escape(n)})(?![A-Za-z0-9-])|" for n in sorted(odd, key=len)[::-1])
        # A run of Japanese has to stop where a name in that script starts.
        stop = "|".join(re.escape(name) for name in odd if re.match(f"[{CJK}]", name))
        pattern = _TOKEN.replace(f"[{CJK}]+", f"(?:(?!{stop})[{CJK}])+") if stop else _TOKEN
        self._token = re.compile("".join(choices) + pattern)
        self._families: dict[str, set[str]] = {}
        for word, name in self._by_word.items():
            stem = re.split(r"[-_]|\d+$", word)[0]
            for label in (stem, f"{stem}s", f"{word}s"):
                self._families.setdefault(label, set()).add(name)

    def mentioned(self, words: Iterable[str]) -> list[str]:
        """The nodes that these words name, also as owners, in the order of their first mention."""
        bare = dict.fromkeys(word.removesuffix("'s") for word in dict.fromkeys(words))
        return [self._by_word[word] for word in bare if word in self._by_word]

    def family(self, word: str) -> set[str]:
        """The nodes that a word such as "observers" can mean."""
        return self._families.get(word, set())

    def tokens(self, text: str, start: int, end: int) -> list[Token]:
        found = []
        for match in self._token.finditer(text, start, end):
            written, (first, last) = match[0], match.span()
            word = _SPELLINGS.get(written) or written.lower().replace("’", "'")
            if word == '"':
                opens = first == start or text[first - 1] in " \t\n(=`"
                word = OPEN_QUOTE if opens else CLOSE_QUOTE
            found.append(Token(word, written, first, last, self._by_word.get(word)))
            if word == CLOSE_QUOTE and len(found) > 2 and found[-3].word == OPEN_QUOTE:
                found[-3:] = [found[-2]]  # One quoted word is a name or a signal, not a message.
        return found


def split_sentences(text: str, names: Names) -> list[Sentence]:
    text = _UNREAD.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)
    sentences: list[Sentence] = []
    # The last sentence of each block that a list item could hang from.
    leads: list[Sentence] = []
    titles: list[Sentence] = []
    for block, (kind, indent, cells) in enumerate(_blocks(text, names)):
        if kind is not Kind.CELL:
            titles = []
        while leads and (kind is not Kind.ITEM or _is_sibling(leads[-1], indent)):
            leads.pop()
        row = []
        for column, tokens in enumerate(cells):
            lead = titles[column] if column < len(titles) else leads[-1] if leads else None
            parts = [Sentence(part, kind, block, indent, lead) for part in _split(tokens)]
            sentences += parts
            row += parts[-1:]
        if kind is Kind.CELL:
            titles = titles or row
        else:
            leads += row
    return sentences


def _is_sibling(lead: Sentence, indent: int) -> bool:
    return lead.kind is Kind.ITEM and lead.indent >= indent


def _blocks(text: str, names: Names) -> list[tuple[Kind, int, list[list[Token]]]]:
    """Each heading, paragraph, list item and table row: its indentation, and its cells' tokens."""
    blocks: list[tuple[Kind, int, list[list[Token]]]] = []
    open_block: list[Token] | None = None
    # A fence often holds the command that sends, so only its two marks are passed over.
    marks = {offset for fence in fences(text) for offset in (fence.start, fence.body_end)}
    for line in _LINE.finditer(text):
        margin, heading, bullet, bar, _ = line.groups()
        if bar:
            cells = (
                names.tokens(text, *cell.span()) for cell in _CELL.finditer(text, *line.span(5))
            )
            blocks.append((Kind.CELL, 0, list(cells)))
        tokens = [] if bar or line.start() in marks else names.tokens(text, *line.span(5))
        if not tokens:
            open_block = None
        elif open_block and not (heading or bullet):
            if _starts_anew(open_block[-1], tokens[0]):
                open_block.append(Token(".", "", open_block[-1].end, open_block[-1].end))
            open_block += tokens
        else:
            kind = Kind.HEADING if heading else Kind.ITEM if bullet else Kind.PARAGRAPH
            blocks.append((kind, len(margin), [tokens]))
            open_block = None if heading else tokens
    return blocks


def _starts_anew(last: Token, first: Token) -> bool:
    """Whether a line break stands for a full stop, as it does in terse templates."""
    if last.word in WORDS["unfinished"] or last.word in (".", ":"):
        return False
    opens = first.word in VERBS or first.word in _OPENERS
    return first.text[0].isupper() and (opens or not first.text.isupper())


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for place, token in enumerate(tokens):
        if token.word == "." and tokens[place - 1].word not in _ABBREVIATIONS:
            if place > start:
                yield tokens[start:place]
            start = place + 1
        elif place == start > 0 and token.word in (CLOSE_QUOTE, ")"):
            start += 1
    if start < len(tokens):
        yield tokens[start:]
