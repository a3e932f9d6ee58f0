"""The hops that a sentence describes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from trueup.auditors.roles.places import DAEMON
from trueup.auditors.roles.prose.clauses import REACH, Clause, Words
from trueup.auditors.roles.prose.sentences import Kind, Names, Sentence, Token
from trueup.auditors.roles.prose.words import VERBS, WORDS

_CARRYING = ("deliver", "rout", "relay", "forward")
_FILLERS = WORDS["determiners"] | {"node", "agent", "directly", ":", "="}
_BETWEEN_NAMES = WORDS["joiners"] | WORDS["determiners"]
_VERBAL = WORDS["copulas"] | WORDS["modals"]
_OBJECTS = frozenset({"the", "a", "an", "your", "it", "them", "this", "each", "every"})


class Way(Enum):
    DIRECT = auto()
    # The recipient passes the message on.
    GO_BETWEEN = auto()
    # "from a to b" or an arrow, which may both run through the reader.
    FLOW = auto()
    ARROW = auto()


@dataclass(frozen=True)
class Route:
    sentence: Sentence
    # Its `node` is None for a word that is addressed like a node, and is none.
    recipient: Token
    # None stands for the template's reader.
    sender: Token | None = None
    way: Way = Way.DIRECT
    # Plainly ordered or stated. Only such a route is held against a template.
    is_firm: bool = False
    # The word may be no node's name at all.
    is_guess: bool = False
    # The recipients that are listed with it, itself included.
    group: tuple[Token, ...] = ()
    # Where its clause starts in the template.
    opening: int = 0


def words_of(sentence: Sentence) -> Words:
    """A list item completes its lead-in, as in "Never contact:" and "- boss"."""
    lead, tokens = sentence.lead, sentence.tokens
    last = [word for word in lead.words[-3:] if word != ":"] if lead else []
    if not lead or not last:
        return Words(tokens)
    is_open = lead.kind in (Kind.HEADING, Kind.CELL) or lead.tokens[-1].word == ":"
    is_verb = last[-1] in VERBS or last[-1] in ("to", "with", "recipient", "recipients")
    if is_open and is_verb and tokens[0].node and len(lead.tokens) <= 3 * REACH:
        return Words(lead.tokens + tokens)
    forbids = last[-1] in WORDS["negators"] or not WORDS["prohibitions"].isdisjoint(last)
    forbids |= last[-1] in ("do", "following", "these") and _is_negated(lead)
    return Words(tokens, negated=is_open and forbids and len(lead.tokens) <= 6)


def _is_negated(lead: Sentence) -> bool:
    return not WORDS["negators"].isdisjoint(lead.words[:6])


def read_routes(sentence: Sentence, words: Words, names: Names) -> list[Route]:
    routes: list[Route] = []
    place = len(words.tokens) - len(sentence.tokens)
    while place < len(words.tokens):
        if words.node(place):
            group = _group(words, place)
            routes += _routes_to(sentence, words, group)
            place = group[-1]
        elif route := _stranger(sentence, words, place, names):
            routes.append(route)
        place += 1
    if sentence.kind is Kind.HEADING or (sentence.kind is Kind.CELL and not routes[1:]):
        is_bare = len(words.tokens) > len(sentence.tokens) or sentence.kind is Kind.HEADING
        routes = [replace(route, is_firm=route.is_firm and not is_bare) for route in routes]
    return through_go_betweens(routes)


def through_go_betweens(routes: list[Route]) -> list[Route]:
    """In "to boss through guardian", it is guardian who writes to boss."""
    helpers = [route for route in routes if route.way is Way.GO_BETWEEN]
    helper = next((route for route in helpers if route.recipient.node != DAEMON), None)
    routes = [r for r in routes if r.way is not Way.GO_BETWEEN or r.recipient.node != DAEMON]
    if not helper:
        return routes
    return [
        replace(route, sender=helper.recipient)
        if route.way is Way.DIRECT
        and (route.opening == helper.opening or _is_aside_to(route, helper))
        and route.recipient.node not in (None, helper.recipient.node)
        else route
        for route in routes
    ]


def _is_aside_to(route: Route, helper: Route) -> bool:
    """For "to boss (via lead)"."""
    return 0 < helper.opening - route.group[-1].end <= len("` (")


def _group(words: Words, place: int) -> list[int]:
    """The places of names that are listed together."""
    group = [place]
    while words[group[-1] + 1] in WORDS["joiners"]:
        following = words.skip(group[-1] + 1, 1, _BETWEEN_NAMES)
        if not words.node(following) or words.clauses[following].is_negated != (
            words.clauses[place].is_negated
        ):
            break
        after = words[following + 1]
        if after in _VERBAL or after in WORDS["owned"] or (after in VERBS and after[-1] == "s"):
            break
        group.append(following)
    return group


def _routes_to(sentence: Sentence, words: Words, group: list[int]) -> Iterator[Route]:
    first, last = group[0], group[-1]
    clause = words.clauses[first]
    tokens = tuple(words.tokens[place] for place in group)
    route = Route(
        sentence,
        tokens[0],
        clause.subject,
        is_firm=clause.is_firm and not (clause.is_condition or clause.is_doubtful),
        group=tokens,
        opening=max(words.tokens[min(clause.start, first)].start, sentence.tokens[0].start),
    )
    addressed = _addressed(words, first, last, route)
    if addressed and not clause.is_negated and not _is_ruled_out(words, last, addressed):
        # Of "through a, b and c", only the first is written to.
        reached = tokens[:1] if addressed.way is Way.GO_BETWEEN else tokens
        yield from (replace(addressed, recipient=token) for token in reached)


def _addressed(words: Words, first: int, last: int, route: Route) -> Route | None:
    """How the words around a group of names make recipients of them, if they do."""
    clause = words.clauses[first]
    place = words.skip(first - 1, -1, _FILLERS)
    marker, after = words[place], words[last + 1]
    role = words[words.skip(last + 2, 1, WORDS["determiners"])] if after == "as" else ""
    if marker == "--to":
        return replace(route, sender=None, is_firm=True)
    if marker in WORDS["arrows"]:
        return _arrow(words, place, last, route)
    if after in WORDS["owned"] and words.tokens[last + 1].text.islower() and marker != "ask":
        return None
    is_via = marker in ("via", "through") or (words[place - 1], marker) == ("way", "of")
    if is_via or role in WORDS["go-betweens"]:
        return replace(route, way=Way.GO_BETWEEN)
    if marker == "to":
        return _after_to(words, place, last, route)
    if place == clause.verb_place and clause.verb in WORDS["send-directly"]:
        return route if _ends_object(words, last + 1) else None
    if marker == "with" and clause.verb in WORDS["send-with"]:
        return route
    if marker == "from" and clause.verb in WORDS["send-from"] and clause.is_firm:
        return replace(route, is_firm=route.is_firm and clause.verb != "get")
    if marker in ("but", "except", "than", "for") and _was_negated(words, place):
        return route
    if after == "is":
        role = words[words.skip(last + 2, 1, WORDS["determiners"])]
    if words[last + 1 + (after in WORDS["modals"])] in WORDS["taking"]:
        rest = words.ahead(last)
        is_from_reader = "from" not in rest or "you" in rest
        return replace(route, is_firm=False) if is_from_reader and not clause.is_condition else None
    labels = {role, words[place - (marker in ("is", "node", "contact"))]}
    if labels & ({"recipient", "recipients"} | WORDS["fallbacks"]):
        return replace(route, is_firm=True)
    if marker in ("keep", "let") and after in WORDS["informed"]:
        return replace(route, is_firm=not clause.is_condition)
    is_used = marker in ("use", "try") and route.recipient.node != DAEMON
    return replace(route, is_firm=False) if is_used else None


def _ends_object(words: Words, place: int) -> bool:
    """Whether a name is the whole object of its verb, unlike in "update the boss section"."""
    word = words[place]
    if _ends_phrase(words, place) or word == "/" or not words.tokens[place].text.islower():
        return True
    return word in WORDS["after-object"] | WORDS["determiners"] or word.endswith("ly")


def _was_negated(words: Words, place: int) -> bool:
    """For "Contact nobody except lead"."""
    earlier = words.clauses[max(0, place - 2)]
    return bool(earlier.verb) and earlier.is_negated and not words.clauses[place].is_negated


def _after_to(words: Words, place: int, last: int, route: Route) -> Route | None:
    before, after = words[place - 1], words[last + 1]
    # A node may be named after a verb: "to review the plan", "to lead to".
    is_verb = after in _OBJECTS or (after == "to" and not words.clauses[place].verb)
    if before in WORDS["not-an-address"] or (is_verb and not route.is_firm):
        return None
    has_origin = words.node(place - 1) and words[words.skip(place - 2, -1, _FILLERS)] == "from"
    if has_origin and not (route.sender or route.is_firm):
        is_stated = not words.clauses[place].is_condition
        return replace(route, sender=words.node(place - 1), way=Way.FLOW, is_firm=is_stated)
    if after == "by" and (agent := words.node(words.skip(last + 2, 1, WORDS["determiners"]))):
        return replace(route, sender=agent, is_firm=True)
    return route


def _arrow(words: Words, place: int, last: int, route: Route) -> Route | None:
    after = words[last + 1]
    stands_alone = not after.isalpha() or after in ("path", "route", "hop", "edge")
    if not stands_alone and after not in WORDS["phrase-ends"]:
        return None
    if origin := words.node(place - 1):
        is_negated = words.clauses[place - 1].is_negated
        is_firm = not (is_negated or words.clauses[place].is_doubtful)
        opening = max(origin.start, route.sentence.tokens[0].start)
        return replace(route, sender=origin, way=Way.ARROW, is_firm=is_firm, opening=opening)
    return replace(route, is_firm=False)


def _is_ruled_out(words: Words, last: int, route: Route) -> bool:
    """For "Writing to boss is forbidden", and for handing mail to the daemon to carry."""
    rest = words.ahead(last)
    if route.recipient.node == DAEMON and any(word.startswith(_CARRYING) for word in rest[:4]):
        return True
    if route.is_firm and route.way is not Way.ARROW:
        return False
    for count, word in enumerate(rest[:4]):
        if word in _VERBAL or word == ":":
            return any(w in WORDS["prohibitions"] | WORDS["negators"] for w in rest[count:][:4])
    return False


def _stranger(sentence: Sentence, words: Words, place: int, names: Names) -> Route | None:
    """A word that stands where a recipient does, and is no node's name."""
    token, clause = words.tokens[place], words.clauses[place]
    if not (clause.verb or words[place - 1] == "--to") or clause.is_negated or clause.subject:
        return None
    if not token.word[0].isalpha() or not token.word.replace("-", "").replace("_", "").isalnum():
        return None
    route = Route(sentence, token, group=(token,), is_firm=True, opening=token.start)
    if words[place - 1] == "--to":
        return route if token.text.islower() and token.word not in WORDS["not-nodes"] else None
    before = words.skip(place - 1, -1, WORDS["determiners"])
    follows_verb = before == clause.verb_place and clause.verb in WORDS["send-directly"]
    is_addressed = words[before] == "to" and words[before - 1] not in WORDS["not-an-address"]
    if not (is_addressed or follows_verb) or not _ends_phrase(words, place + 1):
        return None
    if names.family(token.word) and token.word not in WORDS["not-nodes"]:
        return replace(route, is_firm=_is_order(clause))
    if (
        before < place - 1
        or not _is_order(clause)
        or not _could_be_node(token, clause, follows_verb)
    ):
        return None
    return replace(route, is_guess=not any(map(_is_role, token.word.split("-"))))


def _is_role(word: str) -> bool:
    return word.endswith(tuple(WORDS["role-endings"])) or word in WORDS["role-names"]


def _ends_phrase(words: Words, place: int) -> bool:
    word = words[place]
    return word != "/" and (not word[:1].isalnum() or word in WORDS["phrase-ends"])


def _is_order(clause: Clause) -> bool:
    return clause.is_firm and not (clause.is_condition or clause.is_doubtful)


def _could_be_node(token: Token, clause: Clause, follows_verb: bool) -> bool:
    verbs = frozenset({"notify", "inform"}) if follows_verb else WORDS["send-mail"]
    is_plain = token.word in WORDS["not-nodes"] or token.word in VERBS or token.word.endswith("ly")
    is_plural = token.word.endswith("s") and token.word not in WORDS["role-names"]
    return clause.verb in verbs and token.text.islower() and not (is_plain or is_plural)
