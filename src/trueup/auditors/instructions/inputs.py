"""What concerns the rules about instructions."""

from __future__ import annotations

from trueup.repo.tree import Tree

_MANIFEST_ENDINGS = ("package.json", "makefile", ".mk", "justfile", ".just", ".codex/config.toml")


def is_manifest(path: str, tree: Tree) -> bool:
    """Whether the file may define commands or limits. Taskfiles include others by any name."""
    lowered = path.lower()
    has_taskfile = "Taskfile.yml" in tree.entries or "Taskfile.yaml" in tree.entries
    return lowered.endswith(_MANIFEST_ENDINGS) or (
        lowered.endswith((".yml", ".yaml")) and ("task" in lowered or has_taskfile)
    )
