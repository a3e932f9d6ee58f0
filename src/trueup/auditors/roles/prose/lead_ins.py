"""What a list item takes over from the line that it hangs from."""

from trueup.auditors.roles.prose.clauses import REACH, Clause, Words
from trueup.auditors.roles.prose.sentences import Kind, Sentence
from trueup.auditors.roles.prose.words import VERBS, WORDS

_FORBIDDING = WORDS["negators"] | WORDS["prohibitions"]


def words_of(sentence: Sentence) -> Words:
    """A list item completes its lead-in, as in "Never contact:" and "- boss"."""
    lead, tokens = sentence.lead, sentence.tokens
    last = [word for word in lead.words[-3:] if word != ":"] if lead else []
    if not lead or not last or len(lead.tokens) > 3 * REACH:
        return Words(tokens)
    if lead.kind not in (Kind.HEADING, Kind.CELL) and lead.words[-1] != ":":
        return Words(tokens)
    is_verb = last[-1] in VERBS or last[-1] in ("to", "with", "recipient", "recipients")
    if is_verb and tokens[0].node:
        return Words(lead.tokens + tokens)
    forbids = last[-1] in WORDS["negators"] or not WORDS["prohibitions"].isdisjoint(last)
    forbids |= last[-1] in ("do", "following", "these") and _is_negated(lead)
    # "If lead is unreachable:" forbids nothing.
    if forbids and len(lead.tokens) <= 6 and lead.words[0] not in WORDS["conditions"]:
        return Words(tokens, Clause(is_negated=True))
    return Words(tokens, Clause(is_doubtful=_may_give_no_orders(Words(lead.tokens))))


def _is_negated(lead: Sentence) -> bool:
    return not WORDS["negators"].isdisjoint(lead.words[:6])


def _may_give_no_orders(lead: Words) -> bool:
    """For a long prohibition, and for "Lead will then:", whose list is of another's steps."""
    last = lead.clauses[-2] if len(lead.tokens) > 1 else lead.clauses[-1]
    if last.is_condition:
        return False
    rest = [token.word for token in lead.tokens[last.start :]]
    first = lead.skip(0, 1, WORDS["determiners"])
    is_anothers = bool(lead.node(first)) and lead[first + 1] in WORDS["modals"]
    return is_anothers or not _FORBIDDING.isdisjoint(rest)
