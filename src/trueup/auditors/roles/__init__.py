"""Multi-agent role templates, against their routing graph."""

from __future__ import annotations

from trueup.auditors.contract import Context
from trueup.auditors.roles import places


def has_work(context: Context) -> bool:
    change, tree = context.change, context.tree
    if any(map(places.may_hold_roles, change.paths if change else tree.entries)):
        return True
    # A crew's references are resolved in its Python class.
    code = [path for path in change.touched if path.endswith(".py")] if change else []
    if not code or not any(map(places.is_crew_yaml, tree.entries)):
        return False
    return any(places.CREW_MARK in source.text for source in map(tree.try_read, code) if source)
