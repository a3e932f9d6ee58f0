"""Blocks of fields, such as `@repo { name = "Acme.Web" }`."""

import re
from dataclasses import dataclass, field

from trueup.text.outline import Range

_TOKEN = re.compile(
    # What shows that the file went on without closing the block.
    r"(?P<beyond>^[ \t>]*(?:```|~~~|\#{2,6}[ \t]|\d{1,9}\.[ \t]\*\*|@\w+[ \t]*\{))"
    r"|(?P<comment>(?:\#|//).*|^[ \t]*>)"
    r"""|(?P<key>(?P<quote>["']?)[A-Za-z_][\w-]{0,80}(?P=quote))[ \t]*[=:]"""
    r"""|(?P<string>"[^"\n]*"|'[^'\n]*')"""
    r"|(?P<mark>[\[\]{}])"
    r"|(?P<word>[^\s,;\[\]{}]+)",
    re.MULTILINE,
)
_BARE_ELEMENT = re.compile(r"[^,\]}\n#]+")
_SENTENCE_GOES_ON = re.compile(r"`+[ \t,]+\w")
_FIRST_FIELD = re.compile(r"""\s*["']?[A-Za-z_][\w-]*["']?[ \t]*[=:]""")


@dataclass(frozen=True)
class FieldValue:
    """`place` takes in the quotes, and `text` doesn't."""

    text: str
    place: Range


@dataclass
class Field:
    key: Range
    end: int
    values: list[FieldValue] = field(default_factory=list)
    # From the opening bracket to past the closing one.
    brackets: Range | None = None


@dataclass
class FieldBlock:
    opening: Range
    # The offset of the closing brace, or None if there is none.
    closing: int | None = None
    fields: dict[str, Field] = field(default_factory=dict)


def field_name(key: str) -> str:
    return key.strip("\"'").lower().replace("_", "-")


def read_blocks(text: str, name: str) -> list[FieldBlock]:
    """Every block of that name. One within a sentence counts only where there is no other."""
    blocks: list[FieldBlock] = []
    in_prose: list[FieldBlock] = []
    offset = 0
    opener = re.compile(rf"{re.escape(name)}\s{{0,80}}\{{")
    while match := opener.search(text, offset):
        before = text[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
        starts_line = not before.strip(" \t>") and not re.match(
            r"\s*(\.\.\.|…)", text[match.end() :][:9]
        )
        offset = match.end()
        if not starts_line and not _FIRST_FIELD.match(text, offset):
            continue
        block = FieldBlock(Range(*match.span()))
        offset = _read_fields(text, block)
        is_quoted = before.endswith("`") and _SENTENCE_GOES_ON.match(text, offset)
        if not before.strip(" \t>`<!-*") and not is_quoted:
            blocks.append(block)
        elif block.closing is not None:
            in_prose.append(block)
    return blocks or in_prose[:1]


def first_field(text: str, block: str, name: str) -> Field | None:
    blocks = read_blocks(text, block)
    return blocks[0].fields.get(field_name(name)) if blocks else None


def repo_field(text: str, name: str) -> list[str]:
    found = first_field(text, "@repo", name)
    return [value.text for value in found.values] if found else []


def _read_fields(text: str, block: FieldBlock) -> int:
    """Fill the block in, and return the offset at which reading stopped."""
    offset, depth, list_start = block.opening.end, 0, None
    current = Field(block.opening, offset)
    while token := _TOKEN.search(text, offset):
        offset, kind = token.end(), token.lastgroup
        if kind == "beyond":
            return token.start()
        if token[0] == "}" and not depth:
            block.closing = token.start()
            return offset
        if kind == "comment":
            continue
        depth += (token[0] == "{") - (token[0] == "}")
        if token[0] == "[" and list_start is None:
            list_start = token.start()
        elif token[0] == "]" and list_start is not None:
            current.brackets, list_start = Range(list_start, offset), None
        elif kind == "key" and list_start is None and not depth:
            current = Field(Range(*token.span("key")), offset)
            block.fields.setdefault(field_name(token["key"]), current)
        elif kind == "string":
            current.values.append(FieldValue(token[0][1:-1], Range(*token.span())))
        elif kind != "mark":
            bare = _BARE_ELEMENT.match(text, token.start()) if list_start is not None else None
            word = (bare or token)[0].rstrip()
            offset = token.start() + len(word)
            current.values.append(FieldValue(word, Range(token.start(), offset)))
        current.end = offset
    return len(text)
