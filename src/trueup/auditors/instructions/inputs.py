"""Which instruction files a change can have made untrue, so that a commit pays for those alone."""

from posixpath import basename

from trueup.auditors.contract import Context, Reach
from trueup.facts.agent_files import classify, is_prose
from trueup.facts.definitions import removed_definitions
from trueup.repo.tree import ancestors

# Past this, searching for every name costs more than auditing every document.
MAX_NAMES = 300
CODEX_CONFIG = ".codex/config.toml"
_SCRIPT_FILES = ("package.json", "makefile", ".mk", "justfile", ".just")


def edited_text(context: Context) -> bool | Reach:
    """Pages that changed, those that link to their headings, and the setting that cuts them."""
    change = context.change
    if change is None or any(map(context.tree.is_link, change.touched)):
        return True
    anchors = (f"{basename(path)}#" for path in change.modified if is_prose(path))
    is_due = CODEX_CONFIG in change.paths or any(map(is_prose, change.paths))
    return is_due and Reach(change.touched, frozenset(anchors))


def removed_paths(context: Context) -> bool | Reach:
    """Pages that name a path which is gone, or have a pattern that may have matched it."""
    change, tree = context.change, context.tree
    if change is None or not change.removed:
        return False
    emptied = {folder for path in change.removed for folder in ancestors(path)} - tree.folders
    names = set(map(basename, change.removed | emptied))
    # Links spell spaces and other letters in several ways.
    if len(names) > MAX_NAMES or any(" " in name or not name.isascii() for name in names):
        return True
    kinds = ((path, classify(path)) for path in filter(is_prose, tree.entries))
    scoped = {tree.resolve(path) or path for path, found in kinds if found and found[0].scope_key}
    return Reach(change.touched | scoped, frozenset({*names, "/*", "*."}))


def script_files(context: Context) -> bool | Reach:
    """Pages with commands, when a file that defines some changed."""
    paths = [path.lower() for path in context.change.paths] if context.change else []
    # A Taskfile includes others by any name.
    has_taskfile = any(f"Taskfile.{ending}" in context.tree.entries for ending in ("yml", "yaml"))
    tasks = (p for p in paths if p.endswith((".yml", ".yaml")) and (has_taskfile or "task" in p))
    if not any(tasks) and not any(path.endswith(_SCRIPT_FILES) for path in paths):
        return False
    from trueup.facts.scripts import FORMATS

    return Reach(words=frozenset(f"{program} " for program in FORMATS))


def removed_names(context: Context) -> bool | Reach:
    if not (change := context.change):
        return False
    names = removed_definitions(change, context.tree, context.history, roughly=True)
    return len(names) > MAX_NAMES or Reach(words=frozenset(names))


# What a rule declares if it holds the text against the tree.
TEXT_AND_PATHS = (edited_text, removed_paths)
