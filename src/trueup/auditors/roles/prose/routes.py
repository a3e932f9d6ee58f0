"""The hops that a sentence describes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from trueup.auditors.roles.inputs import DAEMON
from trueup.auditors.roles.prose.clauses import REACH, Words
from trueup.auditors.roles.prose.sentences import Kind, Sentence, Token
from trueup.auditors.roles.prose.words import VERBS, WORDS

_CARRYING = ("deliver", "rout", "relay", "forward")
_FILLERS = WORDS["determiners"] | {"node", "agent", "directly", ":", "="}
_BETWEEN_NAMES = WORDS["joiners"] | WORDS["determiners"]
_TITLES = WORDS["fallbacks"] | {"recipient", "recipients"}
_VERBAL = WORDS["copulas"] | WORDS["modals"]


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


def read_routes(sentence: Sentence, words: Words) -> list[Route]:
    routes: list[Route] = []
    lead_in = done = len(words.tokens) - len(sentence.tokens)
    for place, token in enumerate(words.tokens):
        if token.node and place >= done:
            group = _group(words, place)
            routes += _routes_to(sentence, words, group)
            done = group[-1] + 1
    # A heading is only a title, and a column of recipients may stand beside one of senders.
    if sentence.kind is Kind.HEADING or (sentence.kind is Kind.CELL and lead_in):
        routes = [replace(route, is_firm=False) for route in routes]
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
        # "a reviewer" is a kind of node, even where one has that name.
        is_firm=clause.is_plain and words[first - 1] not in WORDS["indefinite"],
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
    marker = words[place]
    if words[last + 1] == "/" and words[last + 2] not in WORDS["humans"]:
        return None  # A folder, as in "critic/notes.md".
    if marker == "--to":
        return replace(route, sender=None, is_firm=True)
    if marker in WORDS["arrows"]:
        return _arrow(words, place, last, route)
    if place == clause.verb_place and clause.verb in WORDS["send-directly"]:
        return route if _is_whole_object(words, last) else None
    if marker == "have" and clause.start == place:  # "Have critic review it."
        return replace(route, sender=None, is_firm=False)
    if words[last + 1] in WORDS["owned"] and words.tokens[last + 1].text.islower():
        return None
    if marker in ("via", "through") or (words[place - 1], marker) == ("way", "of"):
        return replace(route, way=Way.GO_BETWEEN)
    if marker == "to":
        return _after_to(words, place, last, route)
    if marker == "with" and clause.verb in WORDS["send-with"]:
        return route
    if (words[place - 1], marker) == ("loop", "in") or (marker, clause.verb) == ("by", "request"):
        return route if clause.is_firm or not clause.verb else None
    if marker == "from" and clause.verb in WORDS["send-from"] and clause.is_firm:
        if clause.verb != "get":
            return route
        # "Get approval from lead" takes a message to lead, and "get tasks from lead" doesn't.
        is_sought = not WORDS["sought"].isdisjoint(words.ahead(clause.verb_place)[:4])
        is_order = words[clause.verb_place - 1] not in ("you", "will")
        return replace(route, is_firm=False) if is_sought and is_order else None
    if marker in ("but", "except", "than", "for") and _was_negated(words, place):
        return route
    return _in_an_idiom(words, place, last, route)


def _in_an_idiom(words: Words, place: int, last: int, route: Route) -> Route | None:
    """Recipients that no verb of sending points at. `place` is the word before the names."""
    marker, after = words[place], words[last + 1]
    is_supposed = words.clauses[last].is_condition
    title = words[words.skip(last + 2, 1, WORDS["determiners"])] if after in ("as", "is") else ""
    label = words[place - (marker in ("is", "contact"))]
    if title in WORDS["go-betweens"]:  # "Use lead as intermediary."
        return replace(route, way=Way.GO_BETWEEN)
    if not _TITLES.isdisjoint([title, label]):  # "Recipient: lead", "lead is your fallback".
        return replace(route, is_firm=True)
    if marker in ("keep", "let") and after in WORDS["informed"]:
        return replace(route, is_firm=not is_supposed)
    if after in WORDS["modals"] and words[last + 2] == "be" and not is_supposed:
        is_told = words[last + 3 + (words[last + 3] == "kept")] in WORDS["informed"]
        return replace(route, is_firm=False) if is_told else None
    if _is_labelled(words, place) or _is_answered(words, place, last):
        return replace(route, is_firm=False)
    if (marker, words[place - 2]) == ("by", "run"):
        return replace(route, is_firm=False)
    if words[last + 1 + (after in WORDS["modals"])] in WORDS["taking"] and not is_supposed:
        rest = words.ahead(last)
        return replace(route, is_firm=False) if "from" not in rest or "you" in rest else None
    is_used = marker in ("use", "try") and route.recipient.node != DAEMON
    return replace(route, is_firm=False) if is_used else None


def _is_labelled(words: Words, place: int) -> bool:
    """For "Output: lead" and "The recipient of your reports is lead"."""
    if words[place] in ("is", "are"):
        return any(words[place - step] in WORDS["addressees"] for step in range(1, 6))
    return words[place + 1] == ":" and words[place] in WORDS["addressees"] | {"output"}


def _is_answered(words: Words, place: int, last: int) -> bool:
    """For "Take tasks from lead and report back to it" and "When lead asks, reply to them"."""
    for step, word in enumerate(words.ahead(last), last + 1):
        if words.node(step):
            break
        if word in WORDS["pronouns"] and words[step - 1] == "to":
            clause = words.clauses[step]
            is_meant = words[step - 2] == "back" or words[place] in ("when", "whenever")
            return is_meant and clause.is_plain and not clause.is_negated
    return False


def _is_whole_object(words: Words, last: int) -> bool:
    """Unlike in "update the boss section" and "send worker reports to lead"."""
    word = words[last + 1]
    if words.ends_phrase(last + 1) or word == "/" or not words.tokens[last + 1].text.islower():
        return True
    if word in WORDS["owned"]:
        return words.clauses[last].verb in WORDS["send-twice"] and "to" not in words.ahead(last)
    return word in WORDS["after-object"] or word in WORDS["determiners"] or word.endswith("ly")


def _was_negated(words: Words, place: int) -> bool:
    """For "Contact nobody except lead"."""
    earlier = words.clauses[max(0, place - 2)]
    return bool(earlier.verb) and earlier.is_negated and not words.clauses[place].is_negated


def _after_to(words: Words, place: int, last: int, route: Route) -> Route | None:
    before, after = words[place - 1], words[last + 1]
    # A node may be named after a verb: "to review the plan", "to lead to".
    is_verb = after in WORDS["object-starts"] or (after == "to" and not words.clauses[place].verb)
    # "Be kind to lead", "You are junior to lead".
    is_quality = words[place - 2] in WORDS["copulas"] and not words.clauses[place].verb
    is_quality &= not before.endswith("ed")
    # "Send it up to lead", unlike "That is up to lead".
    is_upward = before == "up" and route.is_firm and words[place - 2] in ("it", "them", "back")
    is_no_address = before in WORDS["not-an-address"] and not is_upward
    is_no_address |= words[place - 2] == "leave"
    if is_no_address or is_quality or (is_verb and not route.is_firm):
        return None
    has_origin = words.node(place - 1) and words[words.skip(place - 2, -1, _FILLERS)] == "from"
    if has_origin and not (route.sender or route.is_firm):
        is_stated = not words.clauses[place].is_condition
        return replace(route, sender=words.node(place - 1), way=Way.FLOW, is_firm=is_stated)
    if after == "by" and (agent := words.node(words.skip(last + 2, 1, WORDS["determiners"]))):
        return replace(route, sender=agent, is_firm=True)
    # "Send mail addressed to boss to lead."
    if (after == "to" and words.node(last + 2)) or _has_recipient(words, place):
        return replace(route, is_firm=False)
    return route


def _has_recipient(words: Words, place: int) -> bool:
    """The second "to" of "Send it to lead for escalation to boss" is not the verb's."""
    verb = words.clauses[place].verb_place
    for earlier in range(place - 1, max(verb, place - REACH), -1):
        if words[earlier] in WORDS["joiners"] and words[earlier + 1] not in ("who", "which"):
            return False
        if words.node(earlier):
            marker = words.skip(earlier - 1, -1, _FILLERS)
            return words[marker] == "to" or (marker == verb and _is_whole_object(words, earlier))
    return False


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
    is_carrier = route.recipient.node == DAEMON and "pong" not in route.sentence.words
    if is_carrier and any(word.startswith(_CARRYING) for word in rest[:4]):
        return True
    if route.is_firm and route.way is not Way.ARROW:
        # "Direct messages to boss are not allowed" starts like an order.
        rest = rest if words[last + 1] in ("is", "are") else []
    for count, word in enumerate(rest[:4]):
        if word in WORDS["conditions"]:
            break
        if word in _VERBAL or word == ":":
            return any(w in WORDS["prohibitions"] | WORDS["negators"] for w in rest[count:][:4])
    return False
