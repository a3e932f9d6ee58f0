"""Multi-agent role templates, against their routing graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.auditors.contract import Auditor, Command, Steps
from trueup.auditors.roles.settings import Settings

if TYPE_CHECKING:
    from trueup.auditors.roles.survey import Survey


def _steps() -> Steps[Survey]:
    from trueup.auditors.roles import overview, survey

    return Steps(survey.Survey, overview.conclude)


def _command() -> Command:
    from trueup.auditors.roles import command

    return command


AUDITOR = Auditor(
    "roles",
    Settings,
    _steps,
    _command,
    "audit multi-agent role templates against their routing graph",
)
