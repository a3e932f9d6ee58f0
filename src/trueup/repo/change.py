"""What differs between two trees."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from trueup.repo.git import Git, GitError
from trueup.repo.tree import Tree

# The id of the empty file, under SHA-1 and SHA-256.
_EMPTY_BLOBS = ("e69de29bb2d1d6434b8b29ae775ad8c2", "473a0f4c3be8a93681a267e3b1e9a7dc")
_RENAME_LIMIT = "-l3000"


@dataclass(frozen=True)
class Change:
    base: Tree
    # None before the first commit.
    base_commit: str | None = None
    added: frozenset[str] = frozenset()
    modified: frozenset[str] = frozenset()
    deleted: frozenset[str] = frozenset()
    # From old path to new. Neither counts as added or deleted.
    renamed: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def touched(self) -> frozenset[str]:
        """Paths of the head whose content or place is new."""
        return self.added | self.modified | frozenset(self.renamed.values())

    @cached_property
    def removed(self) -> frozenset[str]:
        """Paths of the base that the head lacks."""
        return self.deleted | frozenset(self.renamed)

    @cached_property
    def paths(self) -> frozenset[str]:
        return self.touched | self.removed

    @cached_property
    def _origins(self) -> dict[str, str]:
        return {new: old for old, new in self.renamed.items()}

    def old_path(self, path: str) -> str:
        return self._origins.get(path, path)

    def new_path(self, path: str) -> str:
        return self.renamed.get(path, path)


def read_change(git: Git, base: Tree, base_commit: str | None, command: Sequence[str]) -> Change:
    """Run one of git's diff commands, following renames as far as the clone's content allows."""
    name, *arguments = command
    reads_disk = name == "diff-index" and "--cached" not in arguments
    extra = git.without_filters if reads_disk else {}
    raw = (name, "--raw", "-r", "-z", "--no-abbrev", "--no-ext-diff", "--no-textconv")
    try:
        output = git.run(*raw, "-M", _RENAME_LIMIT, *arguments, "--", extra=extra)
    except GitError:
        output = git.run(*raw, "-M100%", *arguments, "--", extra=extra)
    records = list(_records(output))
    empty = Counter(kind for kind, is_empty, _, _ in records if is_empty)
    by_kind: dict[str, set[str]] = {"A": set(), "D": set(), "M": set()}
    renamed = {}
    for kind, is_empty, old, new in records:
        if kind != "R":
            by_kind.get(kind, by_kind["M"]).add(old)
        elif is_empty and _is_chance(old, new, empty.total()):
            by_kind["D"].add(old)
            by_kind["A"].add(new)
        else:
            renamed[old] = new
    added, modified, deleted = (frozenset(by_kind[kind]) for kind in "AMD")
    return Change(base, base_commit, added, modified, deleted, renamed)


def _is_chance(old: str, new: str, empty_files: int) -> bool:
    """Git pairs empty files at random, and those that only keep a folder alive are all alike."""
    (old_folder, name), (new_folder, new_name) = posixpath.split(old), posixpath.split(new)
    if name.endswith("keep"):
        return posixpath.basename(old_folder) != posixpath.basename(new_folder)
    return empty_files > 1 and name != new_name


def _records(output: str) -> Iterator[tuple[str, bool, str, str]]:
    fields = iter(output.split("\0")[:-1])
    for header in fields:
        _, _, old_id, new_id, status = header.split()
        old = next(fields)
        new = next(fields) if status[0] in "RC" else old
        is_empty = old_id.startswith(_EMPTY_BLOBS) or new_id.startswith(_EMPTY_BLOBS)
        yield status[0], is_empty, old, new


def with_untracked(change: Change, head: Tree, untracked: Sequence[str]) -> Change:
    """Add the files that git hasn't been told of, so that a plain `mv` counts as a rename."""
    new = set(untracked) - change.deleted
    still_there = change.deleted & frozenset(head.entries)
    gone = change.deleted - still_there
    renamed = {**change.renamed, **_moved_by_hand(change.base, sorted(gone), head, sorted(new))}
    return replace(
        change,
        added=change.added | (new - set(renamed.values())),
        modified=change.modified | still_there,
        deleted=gone - set(renamed),
        renamed=renamed,
    )


def _moved_by_hand(base: Tree, gone: list[str], head: Tree, new: list[str]) -> dict[str, str]:
    if not gone or not new:
        return {}
    by_text: dict[str, list[str]] = {}
    for source in filter(None, map(head.try_read, new)):
        by_text.setdefault(source.text, []).append(source.path)
    renamed = {}
    for source in filter(None, map(base.try_read, gone)):
        twins, name = by_text.get(source.text, []), posixpath.basename(source.path)
        namesakes = [twin for twin in twins if posixpath.basename(twin) == name]
        if len(chosen := namesakes or twins) == 1:
            renamed[source.path] = chosen[0]
            twins.remove(chosen[0])
    return renamed
