"""Whether a requirement and its code mean the same, by blind runs of a model in both directions."""

from trueup.auditors.contract import Context


def has_work(context: Context) -> bool:
    """It costs money, so only its own command runs it."""
    return False
