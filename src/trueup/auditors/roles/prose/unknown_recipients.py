"""Words that stand where a recipient does, and are no node's name: often a node that is gone."""

import re
from collections.abc import Iterator
from dataclasses import replace

from trueup.auditors.roles.prose.clauses import Words
from trueup.auditors.roles.prose.routes import Route
from trueup.auditors.roles.prose.sentences import Kind, Names, Sentence, Token
from trueup.auditors.roles.prose.words import VERBS, WORDS

_MARKERS = WORDS["send-directly"] | {"to", "--to"}
_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_ROLE_ENDINGS = tuple(WORDS["role-endings"])


def read_unknown_recipients(sentence: Sentence, words: Words, names: Names) -> Iterator[Route]:
    if sentence.kind is Kind.HEADING or _MARKERS.isdisjoint(sentence.words):
        return
    for marker, word in enumerate(sentence.words, len(words.tokens) - len(sentence.tokens)):
        if word not in _MARKERS or words[marker - 1] in WORDS["not-an-address"]:
            continue
        place = words.skip(marker + 1, 1, WORDS["determiners"])
        name = words[place]
        if not _NAME.fullmatch(name) or words.node(place) or name in WORDS["not-nodes"]:
            continue
        token = words.tokens[place]
        route = Route(sentence, token, is_firm=True, group=(token,), opening=token.start)
        if judged := _judged(route, words, marker, place, is_family=bool(names.family(name))):
            yield judged


def _judged(
    route: Route, words: Words, marker: int, place: int, *, is_family: bool
) -> Route | None:
    token, clause = route.recipient, words.clauses[place]
    if clause.is_negated or clause.subject:
        return None
    if words[marker] == "--to":
        return route if token.text.islower() else None
    is_object = marker == clause.verb_place
    if not (clause.verb and words.ends_phrase(place + 1) and (is_object or words[marker] == "to")):
        return None
    if is_family:
        return replace(route, is_firm=clause.is_plain)
    takes_only_people = clause.verb in WORDS["send-notice" if is_object else "send-mail"]
    is_role = any(map(_is_role, token.word.split("-")))
    # With an article it describes somebody, and doesn't name them.
    if takes_only_people and clause.is_plain and place == marker + 1 and _could_be_name(token):
        return replace(route, is_guess=not is_role) if is_role or not is_object else None
    return None


def _could_be_name(token: Token) -> bool:
    is_plural = token.word.endswith("s") and token.word not in WORDS["role-names"]
    return token.text.islower() and not (
        is_plural or token.word in VERBS or token.word[-2:] == "ly"
    )


def _is_role(word: str) -> bool:
    return (len(word) > 4 and word.endswith(_ROLE_ENDINGS)) or word in WORDS["role-names"]
