"""Telling quickly that a repository takes part in a protocol."""

from __future__ import annotations

import re
from collections.abc import Callable

from trueup.repo.change import Change
from trueup.repo.tree import Tree

CORE_FILE = ".github/copilot-instructions.md"
INSTRUCTION_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    CORE_FILE,
    "GEMINI.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
)
CONFIG_FILES = ("trueup.toml", ".trueup.toml", "pyproject.toml")
REGISTRY_NAMES = ("REPOS.md", "REPOS.yaml", "REPOS.yml", "REPOS.toml")
SKILL_FOLDER = "protocol-audit/references"
_ROOT_FOLDERS = ("references", "")
_CORE_SIGNS = ("own-dep-repos", "AI AGENT CORE PROTOCOL", "AI Agent Core Protocol defined in")


def follows_core_protocol(tree: Tree, change: Change | None = None) -> bool:
    if change and CORE_FILE not in change.paths:
        return False
    # The base counts too, or a commit that empties the file would pass.
    trees = [tree, change.base] if change else [tree]
    sources = (each.try_read(CORE_FILE) for each in trees)
    return any(source and is_core_text(source.text) for source in sources)


def is_core_text(text: str) -> bool:
    flat = " ".join(text.replace(">", " ").split())
    return any(sign in flat for sign in _CORE_SIGNS)


def registries_in(
    tree: Tree, is_excluded: Callable[[str], bool], *, certain: bool = True
) -> list[str]:
    """The registries in a tree, nearest to the root first.

    Any project may keep a REPOS.md at its root, so one there is `certain` only if it speaks of a
    host.
    """
    endings = tuple(name.lower() for name in REGISTRY_NAMES)
    found = []
    for path in [path for path in tree.entries if path[-10:].lower().endswith(endings)]:
        folder, _, name = path.rpartition("/")
        in_skill = f"/{folder}".endswith(f"/{SKILL_FOLDER}")
        if name.lower() not in endings or is_excluded(path):
            continue
        if in_skill or (folder in _ROOT_FOLDERS and (not certain or _reads_as_one(tree, path))):
            found.append((not in_skill and not _reads_as_one(tree, path), path.count("/"), path))
    return [path for *_, path in sorted(found)]


def _reads_as_one(tree: Tree, path: str) -> bool:
    source = tree.try_read(path)
    return bool(source and reads_as_registry(source.text))


def reads_as_registry(text: str) -> bool:
    patterns = (r"\bhost\b", r"\b(?:primary|inherit|packs?|own-dep-repos)\b", r"\b(?:path|url)\b")
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)
