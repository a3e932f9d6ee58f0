"""Holding one readable file to its invariants and to the text that it shares."""

from __future__ import annotations

from collections.abc import Sequence

from trueup.auditors.protocol import checks, copies, rules, sharing
from trueup.auditors.protocol import row as cells
from trueup.auditors.protocol.document import NO_REGISTRY, Document, Fault, Patch, Unchecked
from trueup.auditors.protocol.fleet import Member
from trueup.auditors.protocol.host import Host
from trueup.auditors.protocol.mending import Mender, spliced
from trueup.auditors.protocol.outline import Range
from trueup.auditors.protocol.pack import Invariant, Shared
from trueup.auditors.protocol.row import Row
from trueup.model import Rule, Severity, Source

Part = Invariant | Shared
START = Range(0, 0)
# An invariant has one finding a file, whose subject joins those of its faults.
SUBJECT_JOINER = "; "
_SHOWN_FAULTS = 5
_DRIFT_CELLS = {rules.BEHIND: cells.BEHIND, rules.EDITED: cells.EDITED}


def rule_of(invariant: Invariant) -> Rule:
    explanation = invariant.explanation or invariant.summary
    return rules.invariant_rule(invariant.id, invariant.summary, explanation, invariant.severity)


def applies(part: Part, member: Member) -> bool | None:
    if isinstance(part, Invariant):
        return checks.applies(part, member)
    return member.is_host or checks.is_of_type(member, part.types)


class Judge:
    def __init__(self, row: Row, doc: Document, source: Source, host: Host) -> None:
        self._row = row
        self._doc = doc
        self._source = source
        self._host = host
        self._context = doc.fleet.context

    def judge(self, parts: Sequence[Part]) -> None:
        invariants = [part for part in parts if isinstance(part, Invariant)]
        failures = {rule.id: found for rule in invariants if (found := self._faults(rule))}
        in_report_order = sorted(failures, key=lambda key: (failures[key][0].place, key))
        mender = Mender(self._doc, invariants, in_report_order)
        # The base of a change is only audited to tell old findings from new ones.
        patches = mender.patches() if failures and self._context.suspects is None else {}
        for invariant in invariants:
            if invariant.id in failures:
                self._report(invariant, failures[invariant.id], patches.get(invariant.id))
        for part in parts:
            if isinstance(part, Shared):
                self._compare(part, mender)

    def fail_all(self, parts: Sequence[Part], scaffold: Patch) -> None:
        """An empty file fails even the invariants that only forbid something."""
        for part in parts:
            rule = rule_of(part) if isinstance(part, Invariant) else rules.MISSING_COPY
            is_due = isinstance(part, Invariant) or not (part.optional or part.on_change)
            applying = is_due and self._context.is_enabled(rule) and applies(part, self._doc.member)
            if applying is None:
                self._row.leave_unchecked(part.id, NO_REGISTRY.reason)
                continue
            self._row.mark(part.id, cells.FAIL if applying else cells.NOT_APPLICABLE)
            if applying:
                subject = cells.EMPTY if isinstance(part, Invariant) else part.id
                message = f"the file is {cells.EMPTY}"
                self._row.report(rule, part.id, self._source, START, subject, message, scaffold)

    def _faults(self, invariant: Invariant) -> list[Fault]:
        """An invariant that is turned off is still run, so that no patch breaks it."""
        verdicts = checks.verdicts(invariant, self._doc)
        found = [each for each in verdicts or () if isinstance(each, Fault)]
        if verdicts is None or not self._context.is_enabled(rule_of(invariant)):
            self._row.mark(invariant.id, cells.NOT_APPLICABLE)
            return found
        self._row.mark(invariant.id, cells.FAIL if found else cells.PASS)
        for each in verdicts:
            if isinstance(each, Unchecked):
                self._row.leave_unchecked(invariant.id, each.reason)
        return found

    def _report(self, invariant: Invariant, faults: Sequence[Fault], patch: Patch | None) -> None:
        evidence = [fault.message for fault in faults[:_SHOWN_FAULTS]]
        if len(faults) > _SHOWN_FAULTS:
            evidence.append(f"and {len(faults) - _SHOWN_FAULTS} more")
        if not patch:
            evidence.append(faults[0].decision)
        rule = rule_of(invariant)
        subject = self._subject(rule, {fault.subject: None for fault in faults})
        message, place = "; ".join(evidence), faults[0].place
        self._row.report(rule, invariant.id, self._source, place, subject, message, patch)

    def _subject(self, rule: Rule, subjects: dict[str, None]) -> str:
        """In a base, take the head's subject if the change only mended some of the faults."""
        for suspect in self._context.suspects or ():
            is_twin = (suspect.rule, suspect.repo) == (rule.id, self._row.label)
            old_parts = SUBJECT_JOINER.join(subjects).split(SUBJECT_JOINER)
            if is_twin and set(suspect.subject.split(SUBJECT_JOINER)) <= set(old_parts):
                return suspect.subject
        return SUBJECT_JOINER.join(subjects)

    def _compare(self, shared: Shared, mender: Mender) -> None:
        doc, row = self._doc, self._row
        has_copy = copies.find_copy(shared, doc.outline) or copies.opening_marker(
            shared, doc.outline
        )
        is_due = has_copy or doc.member.is_host or not (shared.optional or shared.on_change)
        applying = applies(shared, doc.member) if is_due else False
        canon = self._host.canon(doc.pack, shared)
        if applying is False:
            row.mark(shared.id, cells.NOT_APPLICABLE)
            return
        if not applying or not (canon or doc.member.is_host):
            reason = "the host's text is not here" if doc.fleet.host else NO_REGISTRY.reason
            row.leave_unchecked(shared.id, reason)
            return
        row.mark(shared.id, cells.PASS)
        if canon and not doc.member.is_host:
            drifts = list(sharing.drift_of(canon, doc))
            if sharing.differs_on_purpose(canon, doc):
                row.mark(shared.id, cells.DECLARED)
        else:
            is_there = copies.find_copy(shared, doc.outline)
            drifts = [] if is_there else [sharing.absent_copy(shared, doc, None)]
        for drift in drifts:
            if self._context.is_enabled(drift.rule):
                self._report_drift(shared, drift, mender)

    def _report_drift(self, shared: Shared, drift: sharing.Drift, mender: Mender) -> None:
        message, patch, doc = drift.message, drift.patch, self._doc
        if patch and not mender.breaks_nothing(doc.with_text(spliced(doc.text, patch.splices))):
            message, patch = (
                f"{message}; the host's text breaks an invariant, so mend it there",
                None,
            )
        severity = Severity.MINOR if drift.is_declared else None
        if not drift.is_declared:
            self._row.mark(shared.id, _DRIFT_CELLS.get(drift.rule, cells.FAIL))
        place = drift.place
        self._row.report(
            drift.rule, shared.id, self._source, place, shared.id, message, patch, severity
        )
