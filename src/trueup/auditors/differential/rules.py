"""Results as findings. Each is a judgment, so none fails a run."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trueup.auditors.differential.advice import SIGNPOSTS
from trueup.auditors.differential.results import Result, State
from trueup.auditors.differential.voting import Code
from trueup.auditors.specs.meaning import SHALL
from trueup.model import Fix, Problem, Severity, Source, rule

CAVEAT = (
    "confirm that the code's behaviour is what was meant. A model reworded this from the code, so "
    "it could write a bug into the specification."
)
_LONGEST_SUMMARY = 400
# Mentions, HTML, links and images, outside code spans.
_ACTIVE_MARKUP = re.compile(r"(`[^`]+`)|(@[\w/-]+|<[!/\w][^\s`]*|\]\([^\s`]*|https?://[^\s`]+)")


@rule("differential/bidirectional-drift", Severity.IMPORTANT, judgment=True)
def bidirectional_drift(result: Result, spec: Source) -> Iterator[Problem]:
    """Both blind directions found that a requirement and its code part on the same point.

    Code written from the requirement acts unlike the real code, and a requirement inferred from
    the code says something else. One of the two is wrong: decide which before you edit either.
    """
    if result.classification is Code.BIDIRECTIONAL:
        yield _drift(result, spec, "and its code disagree")


@rule("differential/b-only-drift", Severity.IMPORTANT, judgment=True)
def b_only_drift(result: Result, spec: Source) -> Iterator[Problem]:
    """The code does more than its requirement says, or something else.

    An agent that rewrites the code from the requirement would drop what it leaves out.
    """
    if result.classification is Code.B_ONLY:
        yield _drift(result, spec, "doesn't say all that its code does")


@rule("differential/a-only-drift", Severity.MINOR, judgment=True)
def a_only_drift(result: Result, spec: Source) -> Iterator[Problem]:
    """A requirement allows code that acts unlike the real code.

    The code reads back as the requirement, but a fresh implementation comes out differently.
    """
    if result.classification is Code.A_ONLY:
        yield _drift(result, spec, "allows code that acts unlike the real code")


@rule("differential/inconsistent-blind", Severity.MINOR, judgment=True)
def inconsistent_blind(result: Result, spec: Source) -> Iterator[Problem]:
    """Blind runs could not agree on a requirement.

    A direction had no majority, or the two differed on unrelated points. Most often the
    requirement can be read in several ways.
    """
    if result.classification is Code.INCONSISTENT:
        yield _drift(result, spec, "is read in several ways")


@rule("differential/suspected-leak", Severity.MINOR, judgment=True)
def suspected_leak(result: Result, spec: Source) -> Iterator[Problem]:
    """A blind run's requirement has nearly the words of the real one.

    It may have read them out of the code, so its match proves little. `--dry-run` shows that code.
    """
    if result.suspected_leak:
        yield _problem(
            result,
            f"has a suspected leak: a blind run shares {result.overlap:.0%} of its words, so "
            "check the verdict yourself",
        )


@rule("differential/unannotatable", Severity.MINOR, judgment=True)
def unannotatable(result: Result, spec: Source) -> Iterator[Problem]:
    """A requirement only forbids something, and neither code nor a test cites it.

    No line of code implements an absence, so there is nothing to compare. A test can stand in.
    """
    if result.classification is Code.UNANNOTATABLE:
        advice = "; or ".join(SIGNPOSTS)
        yield _problem(
            result, f"is {Code.UNANNOTATABLE}: it forbids, and nothing cites it. {advice}"
        )


@rule("differential/coverage-gap", Severity.MINOR, judgment=True)
def coverage_gap(result: Result, spec: Source) -> Iterator[Problem]:
    """No code cites a requirement that was to be audited.

    Put `@spec` and its ID on the code that implements it, and run the audit again.
    """
    if result.state is State.COVERAGE_GAP:
        yield _problem(result, f"is a coverage gap: {result.reason}")


CHECKS = (
    bidirectional_drift,
    b_only_drift,
    a_only_drift,
    inconsistent_blind,
    suspected_leak,
    unannotatable,
    coverage_gap,
)


def gist(result: Result) -> str:
    """The gravest point of a drift, in a sentence."""
    summary = result.drifts[0].summary
    return summary if len(summary) <= _LONGEST_SUMMARY else f"{summary[:_LONGEST_SUMMARY]}…"


def proposal_of(result: Result) -> str | None:
    """The reworded requirement as inert Markdown, if the model's text is one."""
    own_id = rf"^\W*(?:x\W+)?{re.escape(result.requirement.id)}[\s*:—-]*"
    text = re.sub(own_id, "", result.proposal)
    text = text.replace("`", "'") if text.count("`") % 2 or "``" in text else text
    text = _ACTIVE_MARKUP.sub(
        lambda match: match[1] or f" `{match[2]}` ", text.replace("\\`", "\\ `")
    )
    text = " ".join(text.split())
    is_new = text != result.requirement.text and not text.endswith("…")
    return text if result.has_drift and is_new and SHALL.search(text) else None


def _problem(result: Result, predicate: str, fix: Fix | None = None) -> Problem:
    requirement = result.requirement
    return Problem(requirement.span, requirement.id, f"`{requirement.id}` {predicate}", fix)


def _drift(result: Result, spec: Source, predicate: str) -> Problem:
    verdict = f"{result.classification}, {result.drifts[0].kind}"
    return _problem(result, f"{predicate} ({verdict}): {gist(result)}", _rewording(result, spec))


def _rewording(result: Result, spec: Source) -> Fix | None:
    span, text = result.requirement.text_span, proposal_of(result)
    lines = spec.lines[span.line - 1 : span.end_line]
    is_table_row = [line.lstrip().startswith("|") for line in lines]
    # A table inside the text would be lost, and the file's encoding may lack a character.
    if (
        not text
        or any(is_table_row[1:])
        or text.encode(spec.encoding, "ignore").decode(spec.encoding) != text
    ):
        return None
    return Fix.replace(span, text.replace("|", "\\|") if is_table_row[0] else text, CAVEAT)
