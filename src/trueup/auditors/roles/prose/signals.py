"""Machine-readable words, such as DONE, that a template sends or waits for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from trueup.auditors.roles.prose import japanese
from trueup.auditors.roles.prose.clauses import REACH, Words
from trueup.auditors.roles.prose.sentences import CLOSE_QUOTE, OPEN_QUOTE, Kind, Sentence, Token
from trueup.auditors.roles.prose.words import VERBS, WORDS

_SHAPE = re.compile(r"(?!HEARTBEAT|ACK)[A-Z]{2,}(?:[-_][A-Z0-9]+)*")
_BEFORE_SIGNAL = WORDS["before-signals"] | WORDS["determiners"] | WORDS["joiners"] | {OPEN_QUOTE}
_INTRODUCERS = frozenset(VERBS) | WORDS["emit"] | WORDS["awaiting"]


class Use(Enum):
    SENT = auto()
    AWAITED = auto()


@dataclass(frozen=True)
class Signal:
    sentence: Sentence
    token: Token
    use: Use
    # For one that is awaited, the node that it is expected from.
    origin: str | None = None


def read_signals(sentence: Sentence, words: Words, reader: str | None) -> Iterator[Signal]:
    if sentence.kind is Kind.HEADING:
        return
    for place, token in enumerate(sentence.tokens, len(words.tokens) - len(sentence.tokens)):
        if not token.text.isupper() or token.node or not _is_signal(words, place):
            continue
        clause, origin = words.clauses[place], _origin(words, place)
        origin = None if origin == reader else origin
        if _is_expected_of_reader(words, place):
            yield Signal(sentence, token, Use.SENT)
        elif _is_awaited(words, place, origin) or (
            sentence.is_japanese and japanese.awaits(sentence, place)
        ):
            if not clause.is_negated:
                yield Signal(sentence, token, Use.AWAITED, origin)
        elif not origin and _is_own(words, place):
            yield Signal(sentence, token, Use.SENT)


def _is_expected_of_reader(words: Words, place: int) -> bool:
    """For "Lead waits for your DONE" and "Lead expects DONE from you"."""
    is_readers = words[place - 1] == "your" or words.ahead(place)[:2] == ["from", "you"]
    return is_readers and not words.clauses[place].is_negated


def _is_signal(words: Words, place: int) -> bool:
    text = words.tokens[place].text
    if text in WORDS["not-signals"] or not _SHAPE.fullmatch(text):
        return False
    before = words.skip(place - 1, -1, _BEFORE_SIGNAL)
    is_introduced = words[before] in _INTRODUCERS
    if not is_introduced and (text in WORDS["weak-completions"] or _is_shouted(words, place)):
        return False
    if text in WORDS["completions"] or not WORDS["completions"].isdisjoint(text.split("_")):
        # "PASS the plan on" is a verb in capitals.
        return is_introduced or words[place + 1] not in WORDS["determiners"] | {"it", "only"}
    is_final = not WORDS["finishing"].isdisjoint(_near(words, place))
    if is_final and text.endswith("ED") and _follows_signal(words, place):
        return True
    if words[place] in VERBS or len(text) < 4 or not (is_introduced or words.node(before)):
        return False
    if words[place + 1] in WORDS["artefacts"]:
        return False
    is_reply = words[place - 1] == "with" and words[before] in WORDS["replying"]
    return is_reply or text.endswith("ED") or is_final


def _near(words: Words, place: int) -> list[str]:
    return [words[each] for each in range(place - REACH, place + REACH)]


def _is_shouted(words: Words, place: int) -> bool:
    """For "GET IT DONE", where the capitals are emphasis."""
    before = words.tokens[place - 1].text if place else ""
    return before.isupper() and before.lower() in {"it", "be", "is", "are", "must", "to", "get"}


def _origin(words: Words, place: int) -> str | None:
    """The other node that the signal is said to come from."""
    clause = words.clauses[place]
    if clause.subject:
        return clause.subject.node
    if words[place - 1] == "with" and words[clause.start] in WORDS["replying"]:
        return None  # "Answer mail from lead with DONE."
    for step, word in enumerate(words.ahead(place)[:6], 1):
        if word == "with":
            break
        if word == "from":
            named = words.node(words.skip(place + step + 1, 1, WORDS["determiners"]))
            return named.node if named else None
        if word == "to" or word in WORDS["conditions"]:
            break
    before = place - 1 - (words[place - 1] in ("says", "signals", "with", "for"))
    if words[before - 1] == "has" and words[before] in VERBS:  # "Once lead has sent DONE."
        before -= 2
    if words[before].endswith("'s") and words[before] != "it's":
        return words[before].removesuffix("'s")
    if words[before] == "から":
        before -= 1
    named = words.node(before)
    is_recipient = words[before - 1] == "to" or (before - 1 == clause.verb_place >= 0)
    is_one_of_several = words[before - 1] in ("or", "and") and words.node(before - 2)
    return named.node if named and not (is_recipient or is_one_of_several) else None


def _is_awaited(words: Words, place: int, origin: str | None) -> bool:
    clause = words.clauses[place]
    if clause.is_condition and origin:
        return True
    for back in range(place - 1, max(clause.start - 2, place - REACH), -1):
        word = words[back]
        if word in ("get", "gets") and back == place - 1:
            return True
        if word in WORDS["awaiting"]:
            # "On success, DONE" says when to send it; "On DONE" waits for it.
            is_adjacent = words.skip(place - 1, -1, _BEFORE_SIGNAL) == back
            return (
                is_adjacent or word not in ("on", "upon", "until") or _follows_signal(words, place)
            )
        is_own_verb = back == clause.verb_place and not clause.subject
        if is_own_verb or word in WORDS["emit"] or word == CLOSE_QUOTE:
            return False
    return False


def _follows_signal(words: Words, place: int) -> bool:
    return words[place - 1] in ("or", "/") and words.tokens[place - 2].text.isupper()


def _is_own(words: Words, place: int) -> bool:
    clause = words.clauses[place]
    if clause.is_negated:  # "Never send DONE before the tests pass" still says what to send.
        return not {"until", "unless", "before", "without"}.isdisjoint(words.ahead(place))
    return not clause.is_condition or bool(clause.verb) or words[place - 1].endswith("ing")
