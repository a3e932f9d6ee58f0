"""Whether a requirement and its code mean the same, by blind runs of a model in both directions."""

from trueup.auditors.contract import Auditor, BaseSurvey, Command, Context, Outcome, Runs, Steps
from trueup.auditors.differential.settings import Settings


def has_work(context: Context) -> bool:
    """It costs money, so only its own command runs it."""
    return False


def _command() -> Command:
    from trueup.auditors.differential import command

    return command


AUDITOR = Auditor(
    "differential",
    Settings,
    lambda: Steps(BaseSurvey, lambda s, f: Outcome()),
    _command,
    "ask a model whether a requirement and its code mean the same",
    runs=Runs.OWN_COMMAND_ONLY,
)
