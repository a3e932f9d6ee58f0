"""Rules on whether a requirement's marker fits its citations."""

from collections.abc import Iterator

from trueup.auditors.specs import inputs
from trueup.auditors.specs.model import Status
from trueup.auditors.specs.survey import Survey
from trueup.model import Fix, Problem, Severity


@Survey.rule("specs/last-citation-removed", Severity.IMPORTANT, inputs.TRACE, change_only=True)
def last_citation_removed(survey: Survey) -> Iterator[Problem]:
    """A change removes the last citation of a requirement that is marked done.

    Either the behaviour went, and the requirement should be reopened or deleted, or it moved,
    and the citation should move with it.
    """
    for each, citations in survey.with_status(Status.DONE):
        if survey.context.is_base and not citations:
            # One parent of a merge had lost it already, so the merge is not to blame.
            yield Problem(each.span, each.id, f"Nothing cites `{each.id}`")
        elif last := survey.orphaned.get(each.key):
            message = (
                f"`{each.id}` is marked done, but this change removes its last citation, in "
                f"`{last.path}`; cite it where the code went, or reopen it"
            )
            yield Problem(each.span, each.id, message)


@Survey.rule("specs/uncited", Severity.MINOR, inputs.TRACE)
def uncited(survey: Survey) -> Iterator[Problem]:
    """A requirement is marked done, and nothing cites it.

    Nobody can tell which code to keep in step with it. Add `@spec` and its ID in a comment on
    that code and on its test.
    """
    is_reported = survey.context.is_enabled(last_citation_removed.rule)
    for each, citations in survey.with_status(Status.DONE):
        if not citations and not (is_reported and each.key in survey.orphaned):
            yield Problem(each.span, each.id, f"`{each.id}` is marked done, but nothing cites it")


@Survey.rule("specs/untested", Severity.MINOR, inputs.TRACE)
def untested(survey: Survey) -> Iterator[Problem]:
    """A requirement is marked done and cited by code, but by no test.

    Nothing is known to fail when the behaviour breaks. If a test file is taken for production
    code, name it in `tests` under `[specs]`.
    """
    for each, citations in survey.with_status(Status.DONE):
        if citations and not any(citation.test for citation in citations):
            yield Problem(each.span, each.id, f"`{each.id}` is marked done, but no test cites it")


@Survey.rule("specs/still-open", Severity.MINOR, inputs.TRACE)
def still_open(survey: Survey) -> Iterator[Problem]:
    """A requirement is cited by code and by tests, but is still marked open.

    An agent that looks for work will build it a second time.
    """
    for each, citations in survey.with_status(Status.OPEN):
        if {citation.test for citation in citations} == {True, False}:
            message = f"`{each.id}` is cited by code and tests, but is still marked open"
            fix = Fix.replace(each.marker_span, "x") if each.marker_span else None
            yield Problem(each.span, each.id, message, fix)


@Survey.rule("specs/text-changed", Severity.MINOR, inputs.TRACE, change_only=True)
def text_changed(survey: Survey) -> Iterator[Problem]:
    """A change edits the text of a done requirement, and none of the code that cites it.

    That is right for a rewording. If the meaning changed, the code and its tests lag behind.
    """
    edited = survey.context.change.touched if survey.context.change else frozenset()
    # An edit anywhere in a citing file counts, as the behaviour often sits in a helper.
    left_alone = {
        each.key
        for each, citations in survey.with_status(Status.DONE)
        if citations and edited.isdisjoint(citation.path for citation in citations)
    }
    moved = {move.old_id for move in survey.moves.by_span.values()}
    for touch in survey.touched:
        each = touch.requirement
        is_reworded = touch.before and touch.text_changed and each.id not in moved
        if is_reworded and not touch.code_changed and each.key in left_alone:
            message = f"The text of `{each.id}` changed, but none of the code that cites it did"
            yield Problem(each.span, each.id, message)
