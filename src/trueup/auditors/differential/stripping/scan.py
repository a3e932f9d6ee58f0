"""Tokens for a language that has no grammar here: a guess at its comments, strings and names."""

from __future__ import annotations

import re

from trueup.auditors.differential.stripping.tokens import Code, Kind, Token
from trueup.auditors.differential.words import listed
from trueup.auditors.specs.comments import comments_in

_TOKEN = re.compile(
    r'''(?P<TEXT>""".*?"""|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*')'''
    r"|(?P<NAME>[^\W\d]\w*)|(?P<OTHER>\d\w*|\?\.|::|->|[=!<>:]=|\S)",
    re.DOTALL,
)
# What follows the name in a shell's `NAME=value` and `name() {`.
_SHELL_DEFINITION = re.compile(r"=(?!=)|\(\) *\{")


def scan(path: str, text: str) -> Code:
    code = Code(path, text.encode("utf-8", "replace"))
    done = offset = 0
    for kind, start, end in _spans(path, text):
        offset += _size(text[done:start])
        size = _size(text[start:end])
        before = code.tokens[-1].text if code.tokens else ""
        declares = kind is Kind.NAME and before in listed("names", "declaring-keywords")
        declares |= kind is Kind.NAME and before != "." and bool(_SHELL_DEFINITION.match(text, end))
        code.add(Token(kind, offset, offset + size, text[start:end], declares, literal=offset))
        done, offset = end, offset + size
    return code


def _spans(path: str, text: str) -> list[tuple[Kind, int, int]]:
    spans, done = [], 0
    for start, end in (*comments_in(path, text), (len(text), len(text))):
        for match in _TOKEN.finditer(text, done, start):
            kind = Kind[match.lastgroup or "OTHER"]
            quotes = (3 if match[0].startswith('"""') else 1) * (kind is Kind.TEXT)
            spans.append((kind, match.start() + quotes, match.end() - quotes))
        spans.append((Kind.COMMENT, start, end))
        done = end
    return spans


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
