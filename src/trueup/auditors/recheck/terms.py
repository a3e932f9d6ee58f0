"""The terms by which a sentence and a line of code are compared.

A term ignores case, `_` and `-`, so that `--dry-run`, `dry_run` and `DryRun` are the same one.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_TOKEN = re.compile(r"\w+(?:[-./:]\w+)*", re.ASCII)
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_LONGEST_TOKEN = 120


class Term(NamedTuple):
    key: str
    # `name` is of several words, as `maxRetries`, `app.toml` and `3.11` are. A `part` is two words
    # of a longer name. The others are `word` and `number`.
    shape: str


def terms_in(text: str) -> set[Term]:
    return {term for token in set(_TOKEN.findall(text)) for term in _terms_of(token)}


def keys_in(lines: Iterable[str]) -> set[str]:
    return {key for token in set(_TOKEN.findall("\n".join(lines))) for key, _ in _terms_of(token)}


@lru_cache(maxsize=100_000)
def _terms_of(token: str) -> tuple[Term, ...]:
    if len(token) > _LONGEST_TOKEN:
        return ()
    terms, keys = [], []
    for name in re.split("[./:]", token):
        words = _WORD.findall(name)
        keys.append(key := "".join(words).lower())
        if len(words) > 1:
            terms.append(Term(key, "name"))
        elif len(key) > 1:
            terms.append(Term(key, "number" if key.isdigit() else "word"))
        if len(words) > 2:
            terms += [Term(f"{a}{b}".lower(), "part") for a, b in pairwise(words)]
    return (*terms, *(Term(f"{a}.{b}", "name") for a, b in pairwise(keys)))
