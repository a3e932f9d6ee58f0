"""Agent instruction files, against the tree and its history."""

from trueup.auditors.contract import Auditor, BaseSurvey, Context, Outcome, Steps
from trueup.auditors.instructions.inputs import is_manifest
from trueup.auditors.instructions.settings import Settings
from trueup.facts.agent_files import is_prose
from trueup.facts.definitions import removed_definitions


def has_work(context: Context) -> bool:
    change, tree = context.change, context.tree
    if change is None or change.removed:
        return True
    if any(is_prose(p) or is_manifest(p, tree) or tree.is_link(p) for p in change.paths):
        return True
    return bool(removed_definitions(change, tree, context.history, roughly=True))


AUDITOR = Auditor("instructions", Settings, lambda: Steps(BaseSurvey, lambda s, f: Outcome()))
