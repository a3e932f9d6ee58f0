"""Finding a pack's patterns, in time that is linear in the text."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from trueup.text.outline import Outline, Range

PLACEHOLDER = re.compile(r"\$\{([a-z][a-z-]*)\}")
MAX_MATCHES = 1000
# Between two words: a line wrap, perhaps in a blockquote, and the marks of emphasis, code or links.
_GAP = r"[*_`]{0,4}(?:\]\([^\s)]{0,300}+\)[*_]{0,4})?\s[\s>]{0,200}+[*_`\[]{0,4}"
_ESCAPES = {ord(mark): f"\\{mark}" for mark in r"\.+*?()|[]{}^$"}
_LIST_ITEM = re.compile(r"[ \t>]*(?:(?:[-*+•]|\d+[.)])[ \t]|.*\|)")


def fill(template: str, values: Mapping[str, str]) -> str | None:
    """The template with its placeholders filled in, or None if one has no value."""
    if "${" not in template:
        return template
    if any(name not in values for name in PLACEHOLDER.findall(template)):
        return None
    return PLACEHOLDER.sub(lambda match: values[match[1]], template)


def check_regex(expression: str) -> str:
    compile_regex(PLACEHOLDER.sub("x", expression), False)
    return expression


@lru_cache(maxsize=2000)
def compile_regex(expression: str, ignore_case: bool) -> Any:
    """RE2 never backtracks, which is why it has no look-around and no back-references."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = not ignore_case
    try:
        return re2.compile(f"(?m){expression}", options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise ValueError(f"not a regular expression in RE2's syntax: {cause}") from None


def regex_matches(
    expression: str, text: str, values: Mapping[str, str], ignore_case: bool = False
) -> Iterator[Any]:
    if "${" in expression:
        literals = {name: value.translate(_ESCAPES) for name, value in values.items()}
        expression = fill(expression, literals) or expression
    return islice(compile_regex(expression, ignore_case).finditer(text), MAX_MATCHES)


def phrase_matches(
    phrase: str, text: str, within: Range, ignore_case: bool = False
) -> Iterator[Range]:
    needs_gap = _is_word_character(phrase.strip()[:1])
    for match in _compile_phrase(phrase, ignore_case).finditer(text, *within):
        if not (needs_gap and match.start() and _is_word_character(text[match.start() - 1])):
            yield Range(*match.span())


def is_listed(outline: Outline, offset: int) -> bool:
    return any(
        _LIST_ITEM.match(outline.text, start(offset).start)
        for start in (outline.line_at, outline.unit_at)
    )


@lru_cache(maxsize=4096)
def _compile_phrase(phrase: str, ignore_case: bool) -> re.Pattern[str]:
    words = [re.escape(word).replace("/", r"[/\\]") for word in phrase.split()]
    ending = "(?![A-Za-z0-9])" if _is_word_character(phrase.strip()[-1:]) else ""
    return re.compile(_GAP.join(words) + ending, re.IGNORECASE if ignore_case else 0)


def _is_word_character(character: str) -> bool:
    """Only in ASCII: scripts that have no spaces have no word boundaries either."""
    return character.isascii() and character.isalnum()
