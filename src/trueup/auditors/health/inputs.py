"""What concerns the health rules. Most take any file, as any file can hold a secret."""

from trueup.auditors.contract import Context


def any_tree(context: Context) -> bool:
    """Even an empty change has a score to show."""
    return True


def whole_tree(context: Context) -> bool:
    """What a project lacks is the fault of no change, and of no single file."""
    return context.change is None and context.only_paths is None
