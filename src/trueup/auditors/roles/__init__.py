"""Multi-agent role templates, against their routing graph."""

from __future__ import annotations

from trueup.auditors.contract import Auditor, BaseSurvey, Command, Context, Outcome, Steps
from trueup.auditors.roles import places
from trueup.auditors.roles.settings import Settings
from trueup.repo.tree import Tree, join


def has_work(context: Context) -> bool:
    change, tree = context.change, context.tree
    paths = list(filter(places.may_hold_roles, change.paths if change else tree.entries))
    if any(places.agent_folder(path) or _is_layer(tree, path) for path in paths):
        return True
    # A crew's references are resolved in its Python class.
    code = [path for path in change.touched if path.endswith(".py")] if change else []
    has_yaml = any(map(places.is_crew_yaml, paths))
    if not (has_yaml or code) or not any(places.crew_files(tree)):
        return False
    return has_yaml or any(places.CREW_MARK in s.text for s in map(tree.try_read, code) if s)


def _is_layer(tree: Tree, path: str) -> bool:
    folder = places.postman_folder(path)
    mains = (places.POSTMAN_TOML, places.POSTMAN_MARKDOWN)
    return folder is not None and any(join(folder, name) in tree.entries for name in mains)


def _command() -> Command:
    from trueup.auditors.roles import command

    return command


AUDITOR = Auditor(
    "roles",
    Settings,
    lambda: Steps(BaseSurvey, lambda s, f: Outcome()),
    _command,
    "audit multi-agent role templates against their routing graph",
)
