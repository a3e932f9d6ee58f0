"""Everything that the checks need to know of one template."""

from dataclasses import dataclass, field, replace

from trueup.auditors.roles.prose import japanese
from trueup.auditors.roles.prose.absences import AbsencePlan, read_absences
from trueup.auditors.roles.prose.lead_ins import words_of
from trueup.auditors.roles.prose.routes import Route, read_routes
from trueup.auditors.roles.prose.sentences import Names, Sentence, split_sentences
from trueup.auditors.roles.prose.signals import Signal, read_signals
from trueup.auditors.roles.prose.unknown_recipients import read_unknown_recipients


@dataclass(frozen=True)
class Reading:
    routes: list[Route] = field(default_factory=list)
    absences: list[AbsencePlan] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    # The nodes that it names for whatever reason, in the order of their first mention.
    mentions: list[str] = field(default_factory=list)


def read_template(text: str, names: Names, reader: str | None = None) -> Reading:
    """`reader` is the node that gets the template, and may be named in the third person."""
    words = {sentence: words_of(sentence) for sentence in split_sentences(text, names)}
    routes: dict[Sentence, list[Route]] = {}
    for sentence, each in words.items():
        found = [*read_routes(sentence, each), *read_unknown_recipients(sentence, each, names)]
        if sentence.is_japanese:
            found += japanese.read_routes(sentence)
        routes[sentence] = [
            replace(route, sender=None) if route.sender and route.sender.node == reader else route
            for route in found
        ]
    return Reading(
        [route for found in routes.values() for route in found],
        list(read_absences(words, routes)),
        [s for sentence, each in words.items() for s in read_signals(sentence, each, reader)],
        names.mentioned(word for sentence in words for word in sentence.words),
    )
