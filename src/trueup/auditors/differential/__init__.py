"""Whether a requirement and its code mean the same, by blind runs of a model in both directions."""

from typing import Any

from trueup.auditors.contract import Auditor, Command, Runs, Steps
from trueup.auditors.differential.settings import Settings


def _steps() -> Steps[Any]:
    from trueup.auditors.differential import overview, survey

    return Steps(survey.Survey, overview.conclude)


def _command() -> Command:
    from trueup.auditors.differential import command

    return command


AUDITOR = Auditor(
    "differential",
    Settings,
    _steps,
    _command,
    "ask a model whether a requirement and its code mean the same",
    runs=Runs.OWN_COMMAND_ONLY,
)
