"""What a reader learns first: which repository, its score, and what to do about it."""

import os
from collections.abc import Iterator
from itertools import islice

from trueup.auditors.contract import Context
from trueup.auditors.health.measures import measure_of
from trueup.auditors.health.rules import env_template, secrets
from trueup.auditors.health.score import Assessment, CheckResult
from trueup.auditors.health.summary import description, to_complete, to_regain
from trueup.auditors.health.survey import Survey
from trueup.facts.file_kinds import AGENCY_FOLDER
from trueup.model import Deduction, Headline, Score
from trueup.model.phrases import counted
from trueup.repo.git_trees import CommitTree

_ACTIONS = 3


def headline_of(assessment: Assessment, survey: Survey) -> Headline:
    """`survey` is that of the run, which may cover only a change."""
    score = None
    if assessment.score is not None:
        deductions = tuple(_deduction(assessment, result) for result in assessment.failures)
        score = Score("Health", assessment.score, bool(assessment.unknown), deductions)
    return Headline(
        os.path.basename(survey.context.repo.root),
        _revision(survey.context),
        description(assessment),
        score,
        tuple(islice(_actions(assessment), _ACTIONS)),
    )


def _revision(context: Context) -> str:
    if isinstance(context.tree, CommitTree):
        return f"commit {context.tree.commit[:7]}"
    if not (head := context.repo.head):
        return ""
    change = context.repo.since(head, context.tree).change
    is_edited = change and any(not path.startswith(AGENCY_FOLDER) for path in change.paths)
    return f"commit {head[:7]}" + (", with uncommitted changes" if is_edited else "")


def _deduction(assessment: Assessment, result: CheckResult) -> Deduction:
    measure = measure_of(assessment.survey, result)
    is_telling = measure and result.check in ("long_files", "type_safety", "error_handling")
    detail = f": {measure.text}" if measure and is_telling else ""
    return Deduction(result.penalty, result.worded("label", " and ") + detail)


def _actions(assessment: Assessment) -> Iterator[str]:
    """A leak comes before any number of points, and what costs none comes last."""
    yield from map(to_regain, sorted(assessment.failures, key=lambda each: not _is_leak(each)))
    survey = assessment.survey
    if possible := survey.unsilenced(secrets.possible_secret):
        first = possible[0].span
        count = counted(len(possible), "possible secret")
        yield f"Look at {count}, starting at `{first.path}:{first.line}`."
    yield from map(to_complete, assessment.unknown)
    if unlisted := survey.unsilenced(env_template.unlisted_variable):
        yield f"Add {counted(len(unlisted), 'missing variable')} to the env template."


def _is_leak(result: CheckResult) -> bool:
    return any(isinstance(fault.problem, secrets.Secret) for fault in result.faults)
