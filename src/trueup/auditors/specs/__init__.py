"""Requirements in four formats, against the tasks and code that cite them. Start at `trace.py`."""

from typing import Any

from trueup.auditors.contract import Auditor, Command, Steps
from trueup.auditors.specs import inputs
from trueup.auditors.specs.settings import Settings


def _steps() -> Steps[Any]:
    from trueup.auditors.specs import overview, survey

    return Steps(survey.Survey, overview.conclude)


def _command() -> Command:
    from trueup.auditors.specs import command

    return command


AUDITOR = Auditor(
    "specs",
    Settings,
    _steps,
    _command,
    "audit requirements against the tasks and code that cite them",
    overview_inputs=[inputs.uses_specs],
)
