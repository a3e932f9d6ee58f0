"""The constants that excerpts rely on. Without `LIMIT = 3`, no reader can tell that it isn't 5."""

from collections.abc import Iterator, Sequence
from itertools import islice

from trueup.auditors.differential.excerpts import Excerpt
from trueup.auditors.differential.stripping.codebase import Codebase
from trueup.auditors.differential.stripping.tokens import TokenFile, TokenKind
from trueup.facts.secrets.outgoing import may_name_secret

_MOST_CONSTANTS = 20
_LONGEST_LINES = 25
_FUNCTION_SIGNS = ("=>", "function", "func", "lambda")


def constants_for(codebase: Codebase, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    known = list(excerpts)
    # The list grows while it is read, since one constant may be defined by another.
    for excerpt in known:
        code, tokens = codebase.code(excerpt.path), codebase.tokens_in(excerpt)
        local = {token.text for token in tokens if token.declares}
        used = (token.text for token in tokens if token.kind is TokenKind.NAME)
        for name in dict.fromkeys(name for name in used if name not in local):
            if len(known) >= len(excerpts) + _MOST_CONSTANTS:
                break
            for found in _definitions(codebase, code, name):
                if not any(map(found.overlaps, known)):
                    known.append(found)
    return sorted(known[len(excerpts) :])


def _definitions(codebase: Codebase, code: TokenFile, name: str) -> list[Excerpt]:
    """The one statement that gives this name its value. Of several, any might be wrong."""
    if name in code.declared:
        homes = [code]
    elif name[:1].isupper() or code.language == "go":
        homes = list(islice(codebase.declaring(name, code.path, with_value=True), 3))
    else:
        return []
    found = [excerpt for home in homes for excerpt in _values(home, name)]
    return found if len(found) == 1 else []


def _values(code: TokenFile, name: str) -> Iterator[Excerpt]:
    for start, end in code.values:
        if name.encode() not in code.data[start:end]:
            continue
        tokens = code.between(start, end)
        signs = [token.text for token in tokens if token.kind is TokenKind.OTHER]
        if not any(token.declares and token.text == name for token in tokens) or "=" not in signs:
            continue
        has_text = any(token.kind is TokenKind.TEXT for token in tokens)
        is_constant = name.isupper() or any(sign[0].isdigit() for sign in signs)
        if has_text and any(t.declares and may_name_secret(t.text) for t in tokens):
            continue
        line, end_line = code.line_of(start), code.line_of(end - 1)
        is_short = end_line - line < _LONGEST_LINES
        if is_constant and is_short and set(signs).isdisjoint(_FUNCTION_SIGNS):
            yield Excerpt(code.path, line, end_line)
