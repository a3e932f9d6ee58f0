"""The stack of a codebase, and a score from eight checks, each with its evidence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.auditors.contract import Auditor, Command, Runs, Steps
from trueup.auditors.health import inputs
from trueup.auditors.health.settings import Settings

if TYPE_CHECKING:
    from trueup.auditors.health.survey import Survey


def _steps() -> Steps[Survey]:
    from trueup.auditors.health import overview, survey

    return Steps(survey.Survey, overview.conclude)


def _command() -> Command:
    from trueup.auditors.health import command

    return command


AUDITOR = Auditor(
    "health",
    Settings,
    _steps,
    _command,
    "detect the stack and score the codebase",
    runs=Runs.ON_REQUEST,
    overview_inputs=[inputs.any_tree],
)
