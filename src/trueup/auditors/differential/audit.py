"""The report of a differential audit.

The runs need the user's consent and may be interrupted, so the command conducts them (`subjects`,
then `rounds`) and hands their results over in `context.options`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.differential import summary
from trueup.auditors.differential.results import Result, State
from trueup.auditors.differential.rules import CHECKS

RULES = tuple(check.rule for check in CHECKS)


def audit(context: Context) -> Outcome:
    # No base is audited, since that would double the cost: every verdict is about the head.
    if context.suspects is not None:
        return Outcome()
    results: Sequence[Result] = context.options.get("results", ())
    findings = []
    for result in results:
        spec = context.tree.read(result.requirement.path)
        findings += [finding for check in CHECKS for finding in check(result, spec)]
        for note in _notes(result):
            context.note(note)
    return Outcome(
        findings,
        data={"audits": [summary.entry(result) for result in results]},
        sections=tuple(summary.sections(results, context.options["spent"])) if results else (),
    )


def _notes(result: Result) -> Iterator[str]:
    name = f"`{result.requirement.id}`"
    if result.state is State.FAILED:
        yield f"The audit of {name} failed: {result.reason}."
    elif result.reason:
        yield f"{name} was not audited: {result.reason}."
    for letter, direction in (("A", result.a), ("B", result.b)):
        if direction.losses:
            causes = "; ".join(dict.fromkeys(direction.losses))
            yield f"{len(direction.losses)} of the {letter}-runs for {name} gave no vote: {causes}."
    if len(result.models) > 1:
        yield f"Several models answered for {name} ({', '.join(result.models)}); try --fresh."
    yield from result.caveats
