"""Whether the code handles errors, centrally or where they arise."""

from collections.abc import Iterator
from dataclasses import dataclass

from trueup.auditors.health.codebase import Codebase, once
from trueup.auditors.health.inputs import whole_tree
from trueup.auditors.health.survey import Survey
from trueup.auditors.health.tables import is_parsed, patterns, table
from trueup.auditors.health.verdict import Status, Verdict
from trueup.facts.file_kinds import Role, is_script
from trueup.model import Problem, Severity, Span
from trueup.model.phrases import counted
from trueup.text.code import Body

LEAST_LINES = 200
LINES_A_SITE = 1000
_OWN_ROLES = Role.SOURCE, Role.CONFIGURATION


@dataclass
class Tally:
    lines: int
    real: int = 0
    empty: int = 0
    first_real: Span | None = None
    first_empty: Span | None = None
    # Counting stopped once the rest could not change the verdict.
    is_cut_short: bool = False

    @property
    def is_sparse(self) -> bool:
        return self.real * LINES_A_SITE < self.lines


@Survey.rule("health/no-error-handling", Severity.MINOR, [whole_tree])
def no_error_handling(survey: Survey) -> Iterator[Problem]:
    """The code has no central error handler, and little handling of its own. This costs 5 points.

    Little means under one handling site in 1,000 source lines, or more empty handlers than real
    ones. Raising a framework's HTTP errors is handling, and so are Go's checks and Rust's `?`.
    """
    if not survey.is_project or _without_fault(survey):
        return
    tally = _count(survey.codebase)
    real = counted(tally.real, "real handling site")
    if tally.first_empty and tally.empty > tally.real:
        message = f"{counted(tally.empty, 'empty handler')} against {real}, and no central handler"
        yield Problem(tally.first_empty, "error handling", message)
    else:
        message = f"{real} in {tally.lines:,} lines, and no central handler"
        yield Problem(survey.codebase.anchor, "error handling", message)


def judge(survey: Survey) -> Verdict:
    return _without_fault(survey) or Verdict(faults=survey.findings_of(no_error_handling))


@once
def _without_fault(survey: Survey) -> Verdict | None:
    codebase = survey.codebase
    if codebase.total_lines < LEAST_LINES:
        return Verdict.of(Status.NOT_APPLICABLE, f"there are under {LEAST_LINES} source lines")
    paths = _parsable(codebase)
    if codebase.size(paths) * 2 < codebase.total_lines:
        return Verdict.of(
            Status.UNKNOWN, "most of the code is in languages that trueup can't parse"
        )
    pages = codebase.named(table("code")["conventions"]["error_pages"], _OWN_ROLES)
    product = (path for path in paths if not is_script(path))
    handlers = codebase.search("central_handlers", product)
    if central := Span(pages[0]) if pages else next(handlers, None):
        return Verdict.of(Status.PASS, "a central error handler", central)
    tally = _count(codebase)
    if tally.is_sparse or tally.empty > tally.real:
        return None
    sites = ("at least " if tally.is_cut_short else "") + counted(tally.real, "real handling site")
    return Verdict.of(Status.PASS, f"{sites} in {tally.lines:,} lines", tally.first_real)


def _parsable(codebase: Codebase) -> list[str]:
    return [path for path in codebase.lines if is_parsed(codebase.language(path))]


@once
def rough_count(codebase: Codebase) -> tuple[int, int]:
    """The handling sites, by their text alone, and the lines that were searched."""
    paths = _parsable(codebase)
    sites = sum(
        codebase.files.count_candidates(path, patterns(topic, codebase.language(path)))
        for path in paths
        for topic in ("handling", "handlers")
    )
    return sites, codebase.size(paths)


@once
def _count(codebase: Codebase) -> Tally:
    paths = _parsable(codebase)
    tally = Tally(codebase.size(paths))
    handlers = {path: patterns("handlers", codebase.language(path)) for path in paths}
    counts = {path: codebase.files.count_candidates(path, handlers[path]) for path in paths}
    undecided = sum(counts.values())
    # Parsing is what takes time, so the files with the most handlers a line go first.
    for path in sorted(paths, key=lambda path: -counts[path] / (codebase.lines[path] + 1)):
        if not tally.is_sparse and tally.real >= tally.empty + undecided:
            tally.is_cut_short = True
            break
        undecided -= counts[path]
        code = codebase.code(path)
        real = list(code.matches(patterns("handling", codebase.language(path))))
        for match in code.matches(handlers[path]):
            body = code.body(match)
            # `.catch(report)` has no body either, but Ruby's bare `rescue` is empty.
            if body is Body.ACTIVE or (body is Body.MISSING and code.grammar != "ruby"):
                real.append(match)
            else:
                tally.empty += 1
                tally.first_empty = tally.first_empty or code.span(match)
        tally.real += len(real)
        tally.first_real = tally.first_real or (code.span(real[0]) if real else None)
    return tally
