"""The statements in instruction files that a change may have made false, beyond proof."""

from typing import Any

from trueup.auditors.contract import Auditor, Command, Runs, Steps
from trueup.auditors.recheck.settings import Settings


def _steps() -> Steps[Any]:
    from trueup.auditors.recheck import overview, survey

    return Steps(survey.Survey, overview.conclude)


def _command() -> Command:
    from trueup.auditors.recheck import command

    return command


AUDITOR = Auditor(
    "recheck",
    Settings,
    _steps,
    _command,
    "list the statements that a change may have made false",
    runs=Runs.OWN_COMMAND_ONLY,
)
