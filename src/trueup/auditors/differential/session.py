"""One differential audit, from the estimate and the user's consent to the records."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from trueup.auditors.differential import record
from trueup.auditors.differential.calls import DEFAULT_JOBS, Caller, Spending
from trueup.auditors.differential.costs import describe_spending, estimate
from trueup.auditors.differential.results import Result, State
from trueup.auditors.differential.rounds import WAYS, audit_all
from trueup.auditors.differential.scope import Scope
from trueup.auditors.differential.subjects import Preparer, Subject
from trueup.auditors.specs.model import Key, Requirement
from trueup.auditors.specs.records import digest_of, record_path, stamp_line
from trueup.auditors.specs.trace import Trace
from trueup.console import terminal
from trueup.console.output import inform
from trueup.engine import registry
from trueup.engine.config import load_config
from trueup.engine.policy import Request
from trueup.engine.run import run as run_engine
from trueup.model import Report, TrueupError
from trueup.model.backend import Price, SetupError
from trueup.model.phrases import counted
from trueup.repo.cache import cache_folder
from trueup.repo.own_files import check_place, write_own_file
from trueup.repo.repository import Target
from trueup.report import text
from trueup.report.escape import printable_lines
from trueup.services.models import Choice, open_backend, price_of


@dataclass(frozen=True)
class Options:
    choice: Choice
    runs: int | None = None
    description: str | None = None
    with_tests: bool = False
    jobs: int | None = None
    max_calls: int | None = None
    price: tuple[float, float] | None = None
    fresh: bool = False
    # The user has agreed to the cost, and to every requirement that is offered.
    agreed: bool = False
    writes: bool = True
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


class Session:
    def __init__(self, target: Target, options: Options) -> None:
        registry.check_rules(options.select, "--select")
        registry.check_rules(options.ignore, "--ignore")
        self._target, self._options = target, options
        self._trace = Trace(target.tree, load_config(target.tree).values.get("specs"))
        self.scope = Scope(target, self._trace, options.runs, options.agreed)
        # Why the job was not done, to be said after the report of what was.
        self.trouble: str | None = None
        self._unwritten: dict[Key, str] = {}
        self._prompts: list[dict[str, str]] = []

    def audit(self, chosen: Sequence[Requirement]) -> Report:
        subjects, settled = self._prepare(chosen)
        if self._options.writes:
            for requirement in chosen:
                check_place(self._target.repo.root, record_path(requirement))
        caller = self._caller() if subjects else None
        if caller and not self._consents(subjects, caller):
            self._target.repo.note("The cost was declined, so nothing was audited.")
            return self._report([], Spending())
        results = [*map(self._keep, settled), *(self._conduct(subjects, caller) if caller else ())]
        places = {requirement.key: place for place, requirement in enumerate(chosen)}
        results.sort(key=lambda result: places[result.requirement.key])
        self.trouble = self.trouble or _trouble(results)
        return self._report(results, caller.spending if caller else Spending())

    def rehearse(self, chosen: Sequence[Requirement]) -> Report:
        """The blind prompts and the estimate. It needs no login, and sends and writes nothing."""
        subjects, settled = self._prepare(chosen)
        caller = None
        with suppress(TrueupError):
            caller = self._caller()
        if subjects:
            self._show_estimate(subjects, caller)
        self._prompts = [
            {"id": each.requirement.id, "direction": way.letter, "prompt": way.ask_blind(each).text}
            for each in subjects
            for way in WAYS
        ]
        self._target.repo.note("This was a dry run: nothing was sent, and nothing was written.")
        report = self._report(settled, Spending())
        return replace(report, data={**report.data, "prompts": self._prompts}, sections=())

    def report_as_text(self, report: Report, colour: bool) -> str:
        records = (f"\n{self._unwritten[key]}" for key in sorted(self._unwritten))
        return text.render(report, colour) + "".join(records)

    def prompts_as_text(self, report: Report, colour: bool) -> str:
        shown = (
            f"===== {each['id']}, direction {each['direction']} =====\n{each['prompt']}\n"
            for each in self._prompts
        )
        return printable_lines("".join(shown)) + text.render(report, colour)

    def _prepare(self, chosen: Sequence[Requirement]) -> tuple[list[Subject], list[Result]]:
        """Those that need a model, and the results of those that don't."""
        preparer = Preparer(
            self._trace,
            runs=self.scope.runs,
            description=" ".join((self._options.description or "").split()),
            with_tests=self._options.with_tests,
        )
        prepared = [preparer.prepare(requirement) for requirement in chosen]
        for error in self._trace.unreadable:
            self._target.repo.note(f"The citations in {error.path} were not read: {error.cause}.")
        for root in dict.fromkeys(requirement.root for requirement in chosen):
            for flaw in self._trace.projects[root].overlay.flaws[:1]:
                self._target.repo.note(f"{flaw.span.path} may miss arrows: {flaw.cause}.")
        subjects = [each for each in prepared if isinstance(each, Subject)]
        return subjects, [each for each in prepared if isinstance(each, Result)]

    def _caller(self) -> Caller:
        options = self._options
        backend = open_backend(options.choice, os.environ)
        return Caller(
            backend,
            price=Price(*options.price) if options.price else price_of(backend.model),
            jobs=options.jobs or DEFAULT_JOBS,
            max_calls=options.max_calls,
            fresh=options.fresh,
        )

    def _show_estimate(self, subjects: Sequence[Subject], caller: Caller | None) -> None:
        runs = " or ".join(map(str, sorted({subject.runs for subject in subjects})))
        model = f", model `{caller.backend.model}`" if caller else ""
        inform(f"{counted(len(subjects), 'requirement')}, {runs} blind runs each way{model}.")
        inform(estimate(subjects, caller).describe(caller.price if caller else None))

    def _consents(self, subjects: Sequence[Subject], caller: Caller) -> bool:
        self._show_estimate(subjects, caller)
        if self._options.agreed:
            return True
        if not terminal.can_ask():
            raise TrueupError("there is no terminal to ask on; pass --yes to agree to this cost")
        return (terminal.ask("Go ahead? [y/N]") or "").lower() in ("y", "yes")

    def _conduct(self, subjects: Sequence[Subject], caller: Caller) -> Iterator[Result]:
        expected = estimate(subjects, caller).calls
        try:
            with terminal.ending_like_ctrl_c(), terminal.progress("Calls", expected) as step:
                caller.on_answer = step
                for result in audit_all(subjects, caller):
                    kept = self._keep(result)
                    inform(f"{result.requirement.id}: {result.label}")
                    yield kept
        except KeyboardInterrupt:
            inform("Interrupted. Finished calls and records are kept: run it again to resume.")
            raise
        finally:
            caller.stop(SetupError("the audit was interrupted"))
            caller.backend.close()
            inform(describe_spending(caller.spending))
        if not caller.cache_works:
            note = f"{cache_folder()} can't be written, so a second run would pay again."
            self._target.repo.note(note)

    def _keep(self, result: Result) -> Result:
        """Only a classification makes a record, so a failed audit leaves the last one alone."""
        if result.classification is None:
            return result
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        stamp = stamp_line(digest_of(self._trace, result.requirement))
        content = record.render(result, record.Provenance(now, self._commit(result), stamp))
        if self._options.writes:
            path = record_path(result.requirement)
            try:
                write_own_file(self._target.repo.root, path, content)
                return replace(result, record=path)
            except TrueupError as error:
                self.trouble = str(error)
        self._unwritten[result.requirement.key] = content
        return result

    def _commit(self, result: Result) -> str:
        repo, tree = self._target.repo, self._target.tree
        if not repo.head:
            return "none"
        committed = repo.at(repo.head).tree
        paths = {result.requirement.path, *(excerpt.path for excerpt in result.excerpts)}
        same = all((old := committed.try_read(p)) and old.text == tree.read(p).text for p in paths)
        return repo.head if same else f"{repo.head}, with changes that it doesn't hold"

    def _report(self, results: Sequence[Result], spending: Spending) -> Report:
        request = Request(
            auditors=("differential",),
            select=self._options.select,
            ignore=self._options.ignore,
            # No verdict fails a run, whatever the flags or the configuration say.
            fail_on="never",
            own_command=True,
            options={"results": results, "spent": describe_spending(spending)},
        )
        report = run_engine(self._target, request)
        audited = sum(result.classification is not None for result in results)
        where = f" in {report.scope}" if self._target.change else ""
        share = f"{audited} of " if audited < len(results) else ""
        return replace(report, scope=f"{share}{counted(len(results), 'requirement')}{where}")


def _trouble(results: Sequence[Result]) -> str | None:
    if failed := [result for result in results if result.state is State.FAILED]:
        others = f" and {len(failed) - 1} more" if failed[1:] else ""
        return f"the audit of `{failed[0].requirement.id}`{others} failed: {failed[0].reason}"
    return None
