"""What concerns the rule of `trueup recheck`."""

from trueup.auditors.contract import Context
from trueup.auditors.recheck.settings import Options


def listed_statements(context: Context) -> bool:
    return bool(context.options_as(Options).candidates)
