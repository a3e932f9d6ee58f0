"""Looking for a registry outside the audited tree, and for the repository that holds one."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from typing import Any

from trueup.auditors.protocol.field_block import repo_field
from trueup.auditors.protocol.inputs import (
    CONFIG_FILES,
    CORE_FILE,
    REGISTRY_NAMES,
    SKILL_FOLDER,
    reads_as_registry,
)
from trueup.auditors.protocol.places import slashed
from trueup.auditors.protocol.settings import Options
from trueup.model import Source
from trueup.repo.checkout import FolderCheckout
from trueup.repo.folder import is_within

MAX_SIBLINGS = 50
_SKILL_DEPTH = 3
_IN_A_TOOLS_FOLDER = re.compile(rf"(.*)/\.[\w-]+/skills/{SKILL_FOLDER}")


def registry_under(folder: str) -> str | None:
    """The registry of a repository on disk, without listing all of its files."""
    checkout = FolderCheckout(folder)
    named = settings_of(folder).get("registry")
    if isinstance(named, str) and os.path.isfile(file := os.path.join(folder, slashed(named))):
        return os.path.normpath(file)
    for depth in range(_SKILL_DEPTH + 1):
        pattern = f"{'*/' * depth}{SKILL_FOLDER}/REPOS.*"
        for path in sorted(glob.glob(pattern, root_dir=folder, include_hidden=True)):
            if os.path.basename(path) in REGISTRY_NAMES and checkout.try_read(path):
                return os.path.join(folder, path)
    for path in (f"{prefix}{name}" for prefix in ("references/", "") for name in REGISTRY_NAMES):
        if (source := checkout.try_read(path)) and reads_as_registry(source.text):
            return os.path.join(folder, path)
    return None


def settings_of(folder: str) -> dict[str, Any]:
    """Another repository's `[protocol]` table. Its faults are for that repository to hear of."""
    import tomli

    for source in filter(None, map(FolderCheckout(folder).try_read, CONFIG_FILES)):
        try:
            values = tomli.loads(source.text)
            return dict(values.get("tool", {}).get("trueup", values)["protocol"])
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            continue
    return {}


def siblings_of(root: str, own: Source | None, options: Options) -> Iterator[str]:
    """The folders in a file's `own-dep-repos`, and then those in theirs, by path or by name."""
    seen, pending = {root}, [(root, own)]
    parents = "..", options.workspace_boundary or ".."
    while pending and len(seen) < MAX_SIBLINGS:
        folder, source = pending.pop(0)
        for value in repo_field(source.text if source else "", "own-dep-repos")[:MAX_SIBLINGS]:
            name, _, path = value.replace("\0", "").partition(":")
            by_name = (os.path.join(parent, name.strip()) for parent in parents)
            for guess in (slashed(path.strip()), *by_name):
                sibling = os.path.realpath(os.path.join(folder, guess))
                if sibling not in seen and options.may_read(sibling) and os.path.isdir(sibling):
                    seen.add(sibling)
                    pending.append((sibling, FolderCheckout(sibling).try_read(CORE_FILE)))
                    yield sibling


def holder_of(registry: str, audited_root: str) -> str:
    """The root of the repository that holds a registry, which need not be a git repository."""
    folder = os.path.realpath(os.path.dirname(registry))
    if owner := _IN_A_TOOLS_FOLDER.fullmatch(folder.replace(os.sep, "/")):
        return os.path.normpath(owner[1] or "/")
    above = folder
    while not any(os.path.lexists(os.path.join(above, sign)) for sign in (".git", CORE_FILE)):
        if above == os.path.dirname(above):
            break
        above = os.path.dirname(above)
    else:
        return above
    owner = re.fullmatch(
        r"(.+?)(?:(?:/skills)?/protocol-audit)?/references", folder.replace(os.sep, "/")
    )
    if owner:
        return os.path.normpath(owner[1])
    return audited_root if is_within(folder, audited_root) else folder
