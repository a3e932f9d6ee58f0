"""What a template says to do when a node can't be reached."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from trueup.auditors.roles.prose import japanese
from trueup.auditors.roles.prose.clauses import REACH, Words
from trueup.auditors.roles.prose.routes import Route, Way
from trueup.auditors.roles.prose.sentences import Kind, Sentence
from trueup.auditors.roles.prose.words import VERBS, WORDS

_NEGATIONS = WORDS["negators"] | WORDS["denials"]
_LINKS = _NEGATIONS.union(
    *(WORDS[kind] for kind in ("links", "copulas", "determiners", "adverbs", "modals"))
)
_CUES = WORDS["absent"] | WORDS["leaving"] | WORDS["present"] | {"fails", "failing"}
_ELSE = frozenset({"otherwise", "else"})


@dataclass(frozen=True)
class AbsencePlan:
    sentence: Sentence
    # Empty when the template doesn't say who.
    absent: frozenset[str]
    # Whom to write to meanwhile.
    alternatives: frozenset[str]
    # Whether it orders anything beyond waiting and writing.
    has_fallback: bool = False


def read_absences(
    words: Mapping[Sentence, Words], routes: Mapping[Sentence, list[Route]]
) -> Iterator[AbsencePlan]:
    sentences = list(words)
    # Whom "it" or "no reply" is about: the last node written to or missed, in this section.
    topic: frozenset[str] = frozenset()
    for number, sentence in enumerate(sentences):
        own = _recipients(routes[sentence])
        following = sentences[number + 1 : number + REACH]
        if sentence.kind is Kind.HEADING:
            topic = frozenset()
        absent = _absent_nodes(sentence, words[sentence], following, has_topic=bool(topic))
        if absent is None and number and sentence.words[:3] == ["if", "that", "fails"]:
            absent = _recipients(routes[sentences[number - 1]]) or None
        if absent is not None:
            scope = [sentence, *_consequences(sentence, following)]
            topic = absent or topic
            yield AbsencePlan(
                sentence,
                topic,
                _recipients([r for each in scope if not _repeats(each) for r in routes[each]]),
                any(_has_fallback(each, words[each]) for each in scope),
            )
        elif own and _names_a_fallback(sentence, len(own)):
            yield AbsencePlan(sentence, frozenset(), own - topic)
        elif len(own) == 1:
            topic = own


def _recipients(routes: Sequence[Route]) -> frozenset[str]:
    own = (route for route in routes if not route.sender and route.way is not Way.ARROW)
    return frozenset(route.recipient.node for route in own if route.recipient.node)


def _absent_nodes(
    sentence: Sentence, words: Words, following: Sequence[Sentence], *, has_topic: bool
) -> frozenset[str] | None:
    """Who can't be reached, if the sentence is about that."""
    if sentence.is_japanese:
        return japanese.absent_nodes(sentence)
    if _CUES.isdisjoint(sentence.words):
        return None
    has_else = not _ELSE.isdisjoint([*sentence.words, *(s.words[0] for s in following[:1])])
    found: frozenset[str] | None = None
    for place, token in enumerate(words.tokens):
        is_state = token.word not in VERBS or words[place - 1] in ("if", "is")
        is_denied = token.word in WORDS["present"] and (
            any(words[place - step] in _NEGATIONS for step in (1, 2, 3, 4))
            or (has_else and words.clauses[place].is_condition and is_state)
            or words[words.clauses[place].start - 1] == "unless"
        )
        if token.word in ("lack", "lacks", "omits") and words[place - 1] == "talks_to_line":
            return frozenset(_listed(words, place + 1, 1))
        if token.word == "no" and words[place - 2] == "talks_to_line" and words.node(place + 1):
            return frozenset(_listed(words, place + 1, 1))
        if (token.word, words[place + 1]) == ("failing", "that"):
            return frozenset(_earlier(words, place)[-1:])
        if token.word == "fails" and words[place - 2] == "to" and words.node(place - 1):
            return _named_at(words, place)  # "If delivery to lead fails."
        if (is_denied or _means_absent(words, place)) and _is_supposed(sentence, words, place):
            if named := _named_at(words, place):
                return named
            subject = words[words.skip(place - 1, -1, _LINKS - WORDS["contacts"])]
            needs_no_subject = is_denied and token.word in WORDS["answers"]
            is_elided = subject in WORDS["conditions"] and token.word != "missing"
            if (is_elided and not needs_no_subject) or subject in WORDS["pronouns"]:
                if earlier := _earlier(words, place):
                    return frozenset(earlier[-1:])
                found = frozenset() if has_topic else found
            elif subject in WORDS["contacts"] or needs_no_subject:
                found = frozenset()
    return found


def _means_absent(words: Words, place: int) -> bool:
    """As in "if lead has left", and not in "if lead left comments"."""
    if words[place] not in WORDS["leaving"]:
        return words[place] in WORDS["absent"]
    following = words.skip(place + 1, 1, WORDS["determiners"])
    return words.ends_phrase(place + 1) or words[following] in WORDS["left-behind"]


def _earlier(words: Words, place: int) -> list[str]:
    return [token.node for token in words.tokens[max(0, place - 2 * REACH) : place] if token.node]


def _is_supposed(sentence: Sentence, words: Words, place: int) -> bool:
    """Not a fact, as in "boss is not reachable", nor an order, as in "do not reply"."""
    clause = words.clauses[place]
    if clause.is_condition or sentence.kind in (Kind.HEADING, Kind.CELL) or words[0] == "should":
        return True
    # "No lead in talks_to_line?", "Can't reach lead?"
    if (words[0] == "no" and words.node(1)) or (words[0] == "can't" and words.node(2)):
        return True
    is_order = words[clause.start] in ("do", "don't", "never") or clause.is_firm
    is_label = any(word in WORDS["breaks"] or word in (":", ",") for word in words.ahead(place))
    is_label |= words[place + 1] in WORDS["breaks"] or (not words[place + 1] and place < 3)
    return not is_order and (is_label or words[place] == "absence" or words[place - 1] == "be")


def _named_at(words: Words, place: int) -> frozenset[str]:
    """The nodes just before "is absent", or just after "can't reach"."""
    before = words.skip(place - 1, -1, _LINKS)
    if words[before].endswith("'s") and words[place] == "absence":
        return frozenset({words[before].removesuffix("'s")})
    takes_object = words[place] not in WORDS["absent"] or words[place] == "absence"
    after = words.skip(place + 1, 1, _LINKS)
    return frozenset(_listed(words, before, -1)) or frozenset(
        _listed(words, after, 1) if takes_object else ()
    )


def _listed(words: Words, start: int, step: int) -> Iterator[str]:
    for place in range(start, start + step * REACH, step * 2):
        if (token := words.node(place)) and token.node:
            yield token.node
        if not token or words[place + step] not in ("or", "and", "/"):
            return


def _consequences(condition: Sentence, following: Sequence[Sentence]) -> Iterator[Sentence]:
    """The later sentences that still answer a condition."""
    is_open = condition.kind is Kind.HEADING or condition.tokens[-1].word == ":"
    # After "wait", a plain order is about something else.
    is_settled = not is_open and _says_to_wait(condition)
    members = {condition}
    for sentence in following:
        first = sentence.tokens[0].word
        goes_on = not WORDS["continuations"].isdisjoint(sentence.words)
        if sentence.kind is Kind.HEADING:
            return
        hangs_from_it = condition.kind is Kind.HEADING or sentence.lead in members
        if first in WORDS["openers"] and not (goes_on or hangs_from_it):
            return
        is_beside = sentence.block == condition.block and not is_settled
        if hangs_from_it or goes_on or is_beside or (is_open and _is_below(condition, sentence)):
            members.add(sentence)
            yield sentence
            is_settled |= _says_to_wait(sentence)


def _is_below(condition: Sentence, sentence: Sentence) -> bool:
    is_next = condition.kind is Kind.PARAGRAPH and sentence.block == condition.block + 1
    return is_next or sentence.indent > condition.indent


def _says_to_wait(sentence: Sentence) -> bool:
    words = sentence.words
    return any(
        word in WORDS["waiting"] and words[place - 1] not in WORDS["negators"]
        for place, word in enumerate(words)
    )


def _repeats(sentence: Sentence) -> bool:
    """A reminder goes to the silent node, whether or not the condition names it."""
    words = set(sentence.words)
    moves_on = words & WORDS["continuations"] or any(token.node for token in sentence.tokens[:3])
    return bool(words & WORDS["send-again"]) and not moves_on


def _names_a_fallback(sentence: Sentence, recipients: int) -> bool:
    """For "Fall back to lead" and "Backup recipient: lead", which need no condition."""
    words = sentence.words
    falls_back = not {"fall", "falling"}.isdisjoint(words) and "back" in words
    is_label = words[0] in WORDS["fallbacks"] or words[1:2] == ["fallback"]
    is_label |= recipients > 1 and ("fallback", ":") in pairwise(words)
    is_role = any(word in WORDS["fallbacks"] for word in words[-2:]) and "as" in words
    return (falls_back or is_label or is_role) and not {"if", "when"} & set(words)


def _has_fallback(sentence: Sentence, words: Words) -> bool:
    for place, clause in enumerate(words.clauses):
        is_verb = words[place - 1] not in WORDS["determiners"] and words[place + 1] != "waiting"
        acts = words[place] in WORDS["humans"] or (words[place] in WORDS["coping"] and is_verb)
        if acts and not (clause.is_negated or clause.is_condition):
            return True
    return japanese.has_fallback(sentence)
