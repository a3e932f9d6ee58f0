"""The vocabulary of `words.toml`."""

from collections.abc import Iterator
from enum import Enum, auto

from trueup.text.bundled import bundled_table

_TABLE = bundled_table("trueup.auditors.roles.prose", "words.toml")
WORDS = {name: frozenset(text.split()) for name, text in _TABLE.items()}


class Form(Enum):
    BASE = auto()
    THIRD_PERSON = auto()
    GERUND = auto()
    PAST = auto()


def _inflections(verb: str) -> Iterator[tuple[str, Form]]:
    """Generous: a form that English lacks does no harm."""
    stems = (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    for stem in stems:
        yield from ((stem + "ing", Form.GERUND), (stem + "ed", Form.PAST))
        yield stem + "es", Form.THIRD_PERSON
    yield verb + "s", Form.THIRD_PERSON
    yield verb, Form.BASE


# Each form of a verb that moves a message, with its base form.
VERBS = dict.fromkeys(WORDS["past"], ("send", Form.PAST)) | {
    word: (verb, form)
    for verb in sorted(WORDS["send"] | WORDS["send-with"] | WORDS["send-from"])
    for word, form in _inflections(verb)
}
