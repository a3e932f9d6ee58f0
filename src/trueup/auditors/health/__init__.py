"""The stack of a codebase, and a score from eight checks, each with its evidence."""

from trueup.auditors.contract import Auditor, BaseSurvey, Command, Context, Outcome, Runs, Steps
from trueup.auditors.health.settings import Settings


def has_work(context: Context) -> bool:
    # Any file can hold a secret, and a deleted one can take strict mode with it.
    return context.change is None or bool(context.change.paths or context.options.get("overview"))


def _command() -> Command:
    from trueup.auditors.health import command

    return command


AUDITOR = Auditor(
    "health",
    Settings,
    lambda: Steps(BaseSurvey, lambda s, f: Outcome()),
    _command,
    "detect the stack and score the codebase",
    runs=Runs.ON_REQUEST,
)
