"""Agent instruction files, against the tree and its history."""

from trueup.auditors.contract import Context
from trueup.auditors.instructions.definitions import removed_definitions
from trueup.auditors.instructions.kinds import is_manifest, is_prose


def has_work(context: Context) -> bool:
    change = context.change
    if change is None or change.removed:
        return True
    if any(
        is_prose(path) or is_manifest(path) or context.tree.is_link(path) for path in change.paths
    ):
        return True
    return bool(removed_definitions(change, context.tree, context.history))
