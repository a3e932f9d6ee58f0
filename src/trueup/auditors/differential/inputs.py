"""What concerns the rules of the differential audit."""

from trueup.auditors.contract import Context
from trueup.auditors.differential.settings import Options


def verdicts(context: Context) -> bool:
    """The results of the runs that the command has made."""
    return bool(context.options_as(Options).results)
