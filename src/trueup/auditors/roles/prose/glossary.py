"""Putting the few words that matter of another language into English, by `glossary.toml`."""

import re
from collections.abc import Iterator
from functools import cache

from trueup.auditors.roles.prose.tokens import UNSPACED, Token
from trueup.auditors.roles.prose.words import WORDS
from trueup.text.bundled import bundled_table

_LANGUAGES = {
    language: {word: english for english, words in table.items() for word in words.split()}
    for language, table in bundled_table("trueup.auditors.roles.prose", "glossary.toml").items()
}
_FOREIGN = frozenset().union(*_LANGUAGES.values()) - WORDS["also-foreign"]
_UNSPACED = re.compile(f"[{UNSPACED}]")
_VERB_LAST = ("japanese", "korean")
_PARTICLES = ("to", "from", "via", "with", "by")
# These govern a whole clause, wherever in it they stand. English has them first, in this order.
_FRONTED = {"if": 0, "unless": 0, "not": 1, "await": 2}


def in_english(tokens: list[Token]) -> list[Token]:
    """Empty for a sentence that is English already, or in a language with no glossary."""
    words = [token.word for token in tokens if not token.node]
    if _FOREIGN.isdisjoint(words) and not _UNSPACED.search("".join(words)):
        return []
    glossed = {language: list(_glossed(tokens, language)) for language in _LANGUAGES}
    language = max(
        glossed, key=lambda it: sum(t.text.lower() in _LANGUAGES[it] for t in glossed[it])
    )
    found: list[Token] = []
    clause: list[Token] = []
    for token in glossed[language]:
        is_last = language in _VERB_LAST and token.word in ("if", "unless")
        if is_last or token.word in (",", "and", "if", "unless") or token.word in WORDS["breaks"]:
            end = [token._replace(word=",")] if is_last else [token]
            found += _reordered([*clause, token] if is_last else clause, language) + end
            clause = []
        else:
            clause.append(token)
    return found + _reordered(clause, language)


def _glossed(tokens: list[Token], language: str) -> Iterator[Token]:
    glossary = _LANGUAGES[language]
    for token in tokens:
        if token.node:
            yield token
        elif _UNSPACED.match(token.word):
            for match in _pattern(language).finditer(token.text):
                start, end = (token.start + offset for offset in match.span())
                yield Token(glossary[match[0]], match[0], start, end)
        else:
            yield token._replace(word=glossary.get(token.word, token.word))


@cache
def _pattern(language: str) -> re.Pattern[str]:
    return re.compile("|".join(sorted(_LANGUAGES[language], key=len, reverse=True)))


def _reordered(clause: list[Token], language: str) -> list[Token]:
    found: list[Token] = []
    for token in clause:
        place = len(found)
        follows_name = found and (found[-1].node or found[-1].text.isascii())
        if language in _VERB_LAST and token.word in _PARTICLES and follows_name:
            place -= 1
            while place > 1 and found[place - 1].word == "&":
                place -= 2
        found.insert(place, token)
    return sorted(found, key=lambda token: _FRONTED.get(token.word, len(_FRONTED)))
