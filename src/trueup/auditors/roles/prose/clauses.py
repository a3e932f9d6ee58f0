"""Following an English sentence from left to right: who does what, and is it negated?"""

from functools import cached_property
from typing import NamedTuple

from trueup.auditors.roles.prose.sentences import CLOSE_QUOTE, OPEN_QUOTE, Token
from trueup.auditors.roles.prose.words import VERBS, WORDS, Form

# How far a look ahead or behind goes, which keeps an endless sentence linear.
REACH = 12
_BEFORE_COMMAND = WORDS["modals"] | WORDS["joiners"] | {"you", ""}
_BEFORE_NEW_VERB = WORDS["joiners"] | WORDS["modals"] | {"to", "who", "which", "that", "by"}
_IN_CONDITION = (
    (WORDS["determiners"] | WORDS["modals"] | WORDS["conditions"] | WORDS["negators"])
    | WORDS["copulas"]
    | {"you", "to", "no", "and", "or", "they", "we", "didn't", "did"}
)
_RELATIVES = ("who", "which", "that")
# With one of these for a subject, a sentence says what somebody else does.
_OTHERS = frozenset({*_RELATIVES, "it", "they", "he", "she"})
_BEFORE_NEXT_ORDER = WORDS["adverbs"] - WORDS["negators"] | {"you"}
_DUTIES = frozenset({"is", "required", "expected"})
_ASKING = ("ask", "tell", "instruct", "remind")
_AUXILIARIES = WORDS["modals"] | WORDS["copulas"] | {"do", "did", "could"}
_TURNS = (
    WORDS["breaks"]
    | WORDS["conditions"]
    | WORDS["negators"]
    | WORDS["prohibitions"]
    | {":", ",", "on", "and", "without", "no", "rather", "except", "other"}
)


class Clause(NamedTuple):
    """What holds at one token."""

    # The place of its first token.
    start: int = 0
    # The base form and place of the verb that moves a message.
    verb: str = ""
    verb_place: int = -1
    # The node that the verb is said of. None stands for the template's reader.
    subject: Token | None = None
    # The verb gives an order, or says plainly what its subject does.
    is_firm: bool = False
    is_negated: bool = False
    is_condition: bool = False
    # A quotation, or a stretch that an earlier "not" may still govern.
    is_doubtful: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether what it says can be held against the template."""
        return self.is_firm and not (self.is_condition or self.is_doubtful)


class Words:
    """A sentence's tokens, safe to read past either end, each with its clause."""

    def __init__(self, tokens: list[Token], opening: Clause | None = None) -> None:
        self.tokens = tokens
        self._words = [token.word for token in tokens]
        self._opening = opening or Clause()

    @cached_property
    def clauses(self) -> list[Clause]:
        """Worked out on demand: most sentences name no node and no signal."""
        clause, outer, found = self._opening, [], []
        for place, word in enumerate(self._words):
            if word in ("(", OPEN_QUOTE):
                outer.append(clause)
                # An aside may explain a prohibition, or say what to do instead.
                clause = Clause(place + 1, is_doubtful=word == OPEN_QUOTE or clause.is_negated)
            elif word in (")", CLOSE_QUOTE):
                clause = outer.pop() if outer else clause
            elif word in _TURNS:
                clause = self._turn(clause, place)
            elif word in VERBS and not self.tokens[place].node:
                clause = self._verb(clause, place)
            found.append(clause)
        return found

    def __getitem__(self, place: int) -> str:
        return self._words[place] if 0 <= place < len(self._words) else ""

    def node(self, place: int) -> Token | None:
        is_node = 0 <= place < len(self.tokens) and self.tokens[place].node
        return self.tokens[place] if is_node else None

    def ends_phrase(self, place: int) -> bool:
        """Whether the word at `place` can follow a whole noun phrase."""
        word = self[place]
        return word != "/" and (not word[:1].isalnum() or word in WORDS["phrase-ends"])

    def skip(self, place: int, step: int, words: frozenset[str]) -> int:
        """The first place from here on, in this direction, that holds none of these words."""
        for _ in range(REACH):
            if self[place] not in words or self.node(place):
                break
            place += step
        return place

    def ahead(self, place: int) -> list[str]:
        """The next words, up to the end of the clause."""
        found = self._words[place + 1 : place + 1 + REACH]
        ends = (count for count, word in enumerate(found) if word in WORDS["breaks"])
        return found[: next(ends, REACH)]

    def _turn(self, clause: Clause, place: int) -> Clause:
        word, following = self[place], self[place + 1]
        fresh = Clause(place + 1, is_doubtful=clause.is_doubtful and self._is_quoted(place))
        if (word, following) in (("instead", "of"), ("rather", "than")):
            return clause._replace(is_negated=True)
        if word in ("but", "except", "other") and self.node(self._after_exception(place)):
            return clause._replace(is_negated=not clause.is_negated)
        if word in WORDS["breaks"]:
            return fresh
        if word == "if" and clause.verb and (self[place + 2], self[place + 3]) == (",", "to"):
            return clause  # "Send the findings, if any, to lead."
        if word in WORDS["conditions"] or (word == "on" and place == clause.start):
            return fresh._replace(is_condition=True)
        if word == ":":
            return self._colon(clause, place) or fresh
        if word in (",", "and"):
            return self._comma(clause, place) or fresh
        if word == "without" and following in VERBS:
            return Clause(place + 1, is_negated=not clause.is_negated)
        if not self._negates(place):
            return clause
        if clause.is_firm and self._describes_object(place):
            return clause._replace(is_doubtful=True)
        return clause._replace(is_negated=True)

    def _describes_object(self, place: int) -> bool:
        """The "not" of "Report what you can't fix to lead" leaves the order standing."""
        subject = self.skip(place - 1, -1, _AUXILIARIES)
        is_inner = self[subject] in (*_RELATIVES, "what", "you")
        is_inner &= self[subject - 1] not in WORDS["joiners"]
        return is_inner and self[place + 1] not in WORDS["send-mail"] | WORDS["send-directly"]

    def _is_quoted(self, place: int) -> bool:
        return CLOSE_QUOTE in self._words[place : place + REACH]

    def _after_exception(self, place: int) -> int:
        return self.skip(place + 1, 1, WORDS["determiners"] | {"than", "for", "to"})

    def _negates(self, place: int) -> bool:
        word, following = self[place], self[place + 1]
        if word == "no":
            return following in WORDS["after-no"] or following in VERBS or self[place + 2] in VERBS
        if word in WORDS["prohibitions"]:
            return following in ("to", "from") and self[place - 1] in WORDS["copulas"]
        if word == "not" and following and self.tokens[place + 1].text in WORDS["completions"]:
            return False  # NOT APPROVED
        return word in WORDS["negators"] and following not in WORDS["negated-away"]

    def _colon(self, clause: Clause, place: int) -> Clause | None:
        """The clause goes on into a list of names, a prohibition's content or a signal's text."""
        before = self[place - 1]
        if clause.is_condition:
            return None
        if before in WORDS["prohibitions"] and not self.tokens[place - 1].text.isupper():
            return Clause(place + 1, is_negated=True)
        label = place - 1 - (before == "example")
        if before in WORDS["negators"] or (label == 0 and self[0] in WORDS["counterexamples"]):
            return Clause(place + 1, is_negated=True)
        is_signal = bool(clause.verb) and self.tokens[place - 1].text.isupper()
        return clause if is_signal or (clause.verb and self.node(place + 1)) else None

    def _comma(self, clause: Clause, place: int) -> Clause | None:
        is_comma = self[place] == ","
        if clause.is_condition:
            in_list = (
                self.node(place - 1) and self.node(place + 1) and "or" in self.ahead(place)[:4]
            )
            return None if is_comma and not in_list else clause
        following = self.skip(place + 1, 1, _BEFORE_NEXT_ORDER)
        if (
            clause.is_negated
            and is_comma
            and self[place + 1] == "to"
            and self._follows(place, ",", "not")
        ):
            return clause._replace(is_negated=False)  # "Send the result, not the log, to lead."
        if not clause.is_negated or not (self[following] in VERBS or self[following] == "use"):
            return clause
        rest = self.ahead(place)
        earlier = range(max(clause.start, place - 6), place)
        if any(self[each] in WORDS["negators"] and self[each + 1] == "," for each in earlier):
            return clause  # "Do not, in any case, write."
        if not is_comma:
            return Clause(place + 1, is_doubtful=True)
        # "Don't plan, delegate or report" is one prohibition; "Don't plan, report" is not.
        is_series = any(
            word in ("or", "nor") and self[place + count + 2] in VERBS
            for count, word in enumerate(rest)
        )
        return clause if is_series else None

    def _follows(self, place: int, *pair: str) -> bool:
        return any((self[each], self[each + 1]) == pair for each in range(place - 5, place))

    def _verb(self, clause: Clause, place: int) -> Clause:
        verb, form = VERBS[self[place]]
        back = self.skip(place - 1, -1, WORDS["adverbs"])
        while self[back].endswith("ly") and self[back] not in VERBS and back > place - REACH:
            back = self.skip(back - 1, -1, WORDS["adverbs"])
        before = self[back] if back >= clause.start else ""
        subject = self._subject(clause, place, back)
        is_new = before in _BEFORE_NEW_VERB or self[back - 1] == "let" or form is Form.GERUND
        is_new |= form is Form.PAST and before == "be"
        if clause.verb and not (subject or is_new):
            return clause  # A noun, as in "send your reply".
        is_order = form is Form.BASE and not (subject or clause.verb or self._is_noun(place))
        if clause.is_condition and is_order and before and before not in _IN_CONDITION:
            clause, before = Clause(place), ""  # "If blocked notify boss."
        if form is Form.THIRD_PERSON and before in WORDS["joiners"]:
            subject = subject or clause.subject
        is_firm = {
            Form.BASE: bool(subject) or self._opens_order(back, before) or verb == "go",
            Form.THIRD_PERSON: bool(subject) or verb == "go",
            Form.GERUND: before == "by",
            Form.PAST: before == "be" and self[back - 1] in ("must", "should", "shall", "to"),
        }[form]
        if not subject and self._may_be_anothers(back):
            return clause._replace(verb=verb, verb_place=place, subject=None, is_firm=False)
        return clause._replace(verb=verb, verb_place=place, subject=subject, is_firm=is_firm)

    def _may_be_anothers(self, back: int) -> bool:
        """For "it forwards", "it will check and forward" and "ask lead to check and forward"."""
        if self[back] == "would" or self[back - (self[back] in WORDS["modals"])] in _OTHERS:
            return True
        if "then" not in (self[back], self[back + 1]) and self[back] not in ("and", "or"):
            return False
        for place in range(back - 1, back - REACH, -1):
            if self[place] in WORDS["conditions"] or self[place] in ("you", ";"):
                break
            is_promise = self[place] == "will" and (
                self.node(place - 1) or self[place - 1] in _OTHERS
            )
            is_errand = self[place] == "to" and self.node(place - 1) and self[place - 2] in _ASKING
            if is_promise or is_errand:
                return self[place - 2] not in WORDS["conditions"]
        return False

    def _opens_order(self, place: int, word: str) -> bool:
        owner = self[place - 3]
        if word == "to" and (owner in ("whose", "its", "their") or owner.endswith("'s")):
            return False  # "Lead, whose job is to tell boss."
        return (
            self[place - 1] in WORDS["before-orders"] if word == "to" else word in _BEFORE_COMMAND
        )

    def _is_noun(self, place: int) -> bool:
        return self[place + 1] in WORDS["copulas"] or self[place + 1] in ("from", ",", "(")

    def _subject(self, clause: Clause, place: int, back: int) -> Token | None:
        """The node that the verb at `place` is said of. `back` is the word before that verb."""
        form = VERBS[self[place]][1]
        if form in (Form.GERUND, Form.PAST):
            return None
        near = back
        if self[near] == "to":  # "Ask lead to forward it", but not "Send it to lead to report".
            near = self.skip(near - 1, -1, _DUTIES)
            return self.node(near) if self[near - 1] != "to" else None
        near -= self[near] in WORDS["modals"]
        if self[near] in _RELATIVES:
            return self.node(self.skip(near - 1, -1, frozenset(",(")))
        if subject := self.node(near):
            opens = self.skip(near - 1, -1, WORDS["determiners"]) < clause.start
            is_noun = self[place] in WORDS["also-nouns"] or (form is Form.BASE and near == back)
            is_let = self[near - 1] in ("let", "have", "and") and not clause.verb
            return subject if opens or is_let or not is_noun else None
        # "critic reviews the plan and sends it", "boss approves, then sends it".
        if form is Form.THIRD_PERSON and (self[back] in WORDS["joiners"] or back < clause.start):
            return clause.subject or self._topic(place)
        return self._promiser(clause, back) if self[back] in ("and", "or") else None

    def _promiser(self, clause: Clause, place: int) -> Token | None:
        """The node of "lead will review it and forward it"."""
        for modal in range(place - 1, max(clause.start, place - REACH), -1):
            if self[modal] in WORDS["modals"]:
                return self.node(self.skip(modal - 1, -1, frozenset({"who", ",", "then"})))
        return None

    def _topic(self, place: int) -> Token | None:
        """The first node that this step of a sequence names."""
        topic = None
        for earlier in range(place - 1, place - REACH, -1):
            if self[earlier] == ";" or self[earlier] in WORDS["arrows"]:
                break
            topic = self.node(earlier) or topic
        return topic
