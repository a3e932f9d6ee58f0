"""The stack of a codebase, and a score from eight checks, each with its evidence."""

from trueup.auditors.contract import Context


def has_work(context: Context) -> bool:
    # Any file can hold a secret, and a deleted one can take strict mode with it.
    return context.change is None or bool(context.change.paths or context.options.get("overview"))
