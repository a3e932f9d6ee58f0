"""Instruction files of many repositories, against a rule pack and the canonical copy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.auditors.contract import Auditor, Command, Steps
from trueup.auditors.protocol.settings import Settings

if TYPE_CHECKING:
    from trueup.auditors.protocol.survey import Survey


def _steps() -> Steps[Survey]:
    from trueup.auditors.protocol import overview, survey

    return Steps(survey.Survey, overview.conclude)


def _command() -> Command:
    from trueup.auditors.protocol import command

    return command


AUDITOR = Auditor(
    "protocol",
    Settings,
    _steps,
    _command,
    "audit one rule book across many repositories",
    takes_packs=True,
)
