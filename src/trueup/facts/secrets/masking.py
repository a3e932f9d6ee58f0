"""Hiding secrets in text that is about to be shown or stored."""

import re
from collections.abc import Iterable
from dataclasses import replace

from trueup.facts.secrets.quick_look import may_hold_secret, needs_scanner, scanner_build
from trueup.model import Edit, Source, Span
from trueup.repo import cache
from trueup.repo.memo import Memo

MASK = "[secret]"
_PLACES = Memo("secret-places")
_WORTH_CACHING = 2000
_MOST_CACHED_HITS = 100


def _hits_in(source: Source) -> list[tuple[Span, str]]:
    """Each place and value. Their offsets are cached, which spares the scanner's start."""
    text = source.text
    if len(text) < _WORTH_CACHING and not may_hold_secret(text):
        return []
    question = "\0".join((scanner_build(), source.path, text))
    if (known := _PLACES.recall(question)) is not None:
        return [(Span(source.path, *place), text[start:end]) for start, end, *place in known]
    hits = []
    if may_hold_secret(text):
        from trueup.facts.secrets.scan import everything_to_hide

        found = everything_to_hide(source, with_scanner=needs_scanner(text))
        hits = [(hit.span, hit.value) for hit in found]
    # The scanner also reads Base64, and then a value is not in the text.
    if len(hits) <= _MOST_CACHED_HITS and all(value in text for _, value in hits):
        _PLACES.keep(question, [_numbers_for(span, value, text) for span, value in hits])
    return hits


def _numbers_for(span: Span, value: str, text: str) -> tuple[int, ...]:
    start = text.find(value)
    return start, start + len(value), span.line, span.column, span.end_line, span.end_column


class Secrets:
    """Learns secrets from whole files, where their context shows, and hides them in any text."""

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._spans: dict[Source, list[Span]] = {}
        self._pattern: re.Pattern[str] | None = None

    def __bool__(self) -> bool:
        return any(self._spans.values())

    def learn(self, source: Source) -> None:
        if source in self._spans or not (hits := _hits_in(source)):
            return
        self._spans[source] = [span for span, _ in hits]
        lines = (line.strip() for _, value in hits for line in value.split("\n"))
        # A weak key such as "secret" is hidden where it is set, and stays a word elsewhere.
        self._add(x for x in lines if len(x) >= 16 or (len(x) >= 8 and not x.isalpha()))

    def learn_fragments(self, words: Iterable[str]) -> None:
        """A message may hold only a part of a secret, such as one that looks like a path."""
        if known := "\n".join(self._values).lower():
            self._add([word for word in words if word.lower() in known])

    def hide(self, text: str) -> str:
        return self._matcher().sub(MASK, text)

    def hide_in(self, source: Source) -> Source:
        """Every character keeps its line and column."""
        pieces: list[str] = []
        done = 0
        if spans := self._spans.get(source):
            for start, end, _ in source.splices(Edit(span, "") for span in spans):
                start, end = max(start, done), max(end, done)
                pieces += source.raw[done:start], re.sub(r"[^\r\n]", "*", source.raw[start:end])
                done = end
        text = "".join(pieces) + source.raw[done:]
        # Most files hold none of the values, which a plain search tells far sooner.
        lower = text.lower()
        if any(value.lower() in lower for value in self._values):
            text = self._matcher().sub(lambda match: "*" * len(match[0]), text)
        return replace(source, raw=text)

    def _add(self, values: Iterable[str]) -> None:
        self._values.update(values)
        self._pattern = None

    def _matcher(self) -> re.Pattern[str]:
        if not self._pattern:
            longest_first = sorted(self._values, key=lambda value: (-len(value), value))
            # In any case, as a heading's anchor is in lower case.
            self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)", re.I)
        return self._pattern


def without_secrets(text: str) -> str:
    secrets = Secrets()
    secrets.learn(Source("", text))
    return secrets.hide(text) if secrets else text


def cache_unless_secret(kind: str, key: str, value: object) -> None:
    if without_secrets(text := repr(value)) == text:
        cache.store(kind, key, value)
