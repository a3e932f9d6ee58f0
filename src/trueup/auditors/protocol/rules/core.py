"""The invariants of the built-in pack, read without validation, which would import pydantic."""

from trueup.auditors.protocol.inputs import documents
from trueup.auditors.protocol.problems import invariant_rule
from trueup.auditors.protocol.survey import Survey
from trueup.model import Check, Rule
from trueup.text.bundled import bundled_table


def check_of(rule: Rule) -> Check[[Survey]]:
    return Check(rule, lambda survey: survey.problems_of(rule.id), [documents])


INVARIANTS = tuple(
    check_of(invariant_rule(each["id"], each["summary"], each["explanation"]))
    for each in bundled_table("trueup.auditors.protocol", "core.toml")["rules"]
)
