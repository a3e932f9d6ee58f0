"""Which documents a change can have made untrue, so that a commit pays for those alone."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable

from trueup.auditors.instructions.document import Document
from trueup.auditors.instructions.inputs import is_manifest
from trueup.auditors.instructions.invocations import RUNNERS
from trueup.facts import agent_files
from trueup.repo.change import Change
from trueup.repo.tree import Tree, ancestors

# Past this, searching for every name costs more than auditing every document.
MAX_NAMES = 300


def reach_of(change: Change, tree: Tree, identifiers: Iterable[str]) -> Callable[[Document], bool]:
    emptied = {folder for path in change.removed for folder in ancestors(path)} - tree.folders
    gone = {posixpath.basename(path) for path in (*change.removed, *emptied)}
    words = {*identifiers, *gone, *(posixpath.splitext(name)[0] for name in gone if " " in name)}
    words |= {
        f"{posixpath.basename(path)}#" for path in change.modified if agent_files.is_prose(path)
    }
    if change.removed:
        words |= {"/*", "*."}
    if any(is_manifest(path, tree) for path in change.paths):
        words |= {f"{program} " for program in RUNNERS}
    # Links spell spaces and other letters in several ways.
    everything = len(words) > MAX_NAMES or any(" " in name or not name.isascii() for name in gone)
    everything = everything or any(map(tree.is_link, change.touched))

    def reaches(doc: Document) -> bool:
        if everything or doc.path in change.touched or (change.removed and doc.kind.scope_key):
            return True
        return any(word in doc.text for word in words)

    return reaches
