"""The results of a whole audit, as sections for people and as data for programs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from trueup.auditors.differential.advice import REPAIR_STEPS
from trueup.auditors.differential.results import Direction, DriftKind, Result
from trueup.auditors.differential.rules import gist
from trueup.auditors.differential.voting import RERUN_SIZE, Code
from trueup.auditors.specs.records import NO_SEGMENT
from trueup.model import Section

_TOP_DRIFTS = 5
_BY_URGENCY = (Code.BIDIRECTIONAL, Code.B_ONLY, Code.INCONSISTENT, Code.A_ONLY)


def sections(results: Sequence[Result], spent: str) -> Iterator[Section]:
    yield Section(
        "Differential audit",
        lines=(spent,),
        header=("Requirement", "Classification", "Action", "Record"),
        rows=tuple((r.requirement.id, r.label, action_of(r), r.record or "-") for r in results),
        in_review=True,
    )
    yield Section("By arrow", header=("Arrow", "Counts"), rows=tuple(_counts_by_arrow(results)))
    if drifted := sorted((result for result in results if result.has_drift), key=_urgency):
        top = tuple(
            f"`{result.requirement.id}` ({result.drifts[0].kind}): {gist(result)}"
            for result in drifted[:_TOP_DRIFTS]
        )
        yield Section("Top drifts", lines=top)
    steps = tuple(f"{number}. {step}" for number, step in enumerate(REPAIR_STEPS, 1))
    yield Section("To repair a drift, in this order", lines=steps, in_review=bool(drifted))


def action_of(result: Result) -> str:
    then = f", then {result.after_triage}" if result.after_triage else ""
    return f"{result.action or '-'}{then}"


def entry(result: Result) -> dict[str, object]:
    return {
        "id": result.requirement.id,
        "classification": result.classification,
        "action": result.action,
        "runs": RERUN_SIZE if result.a.rerun or result.b.rerun else result.runs,
        "overlap": None if result.overlap is None else round(result.overlap, 4),
        "record": result.record,
        "segment": result.requirement.segment,
        "state": result.state,
        "reason": result.reason or None,
        "suspected_leak": result.suspected_leak,
        "after_triage": result.after_triage,
        "votes": {"a": _votes(result.a), "b": _votes(result.b)},
        "drifts": [{"kind": d.kind, "summary": d.summary, "runs": d.runs} for d in result.drifts],
    }


def _votes(direction: Direction) -> dict[str, object]:
    rounds = {"first": direction.first, "rerun": direction.rerun}
    return {
        name: ["differ" if run.differs else "match" for run in runs]
        for name, runs in rounds.items()
    } | {"lost": direction.losses}


def _counts_by_arrow(results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    counts: dict[str, Counter[str]] = {}
    for result in results:
        counts.setdefault(result.requirement.segment or NO_SEGMENT, Counter())[result.label] += 1
    for arrow, labels in sorted(counts.items()):
        yield arrow, ", ".join(f"{count} {label}" for label, count in labels.most_common())


def _urgency(result: Result) -> tuple[int, int]:
    ranks: dict[Code | None, int] = {code: rank for rank, code in enumerate(_BY_URGENCY)}
    return list(DriftKind).index(result.drifts[0].kind), ranks[result.classification]
