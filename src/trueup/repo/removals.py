"""Which commit last removed each path: one walk through history, cached and then extended."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from trueup.repo import cache
from trueup.repo.git import Git
from trueup.repo.tree import paths_under


@dataclass(frozen=True)
class Removals:
    # Oldest first.
    commits: list[str]
    # From a path to its place in `commits`.
    files: dict[str, int]

    @classmethod
    def at_once(cls, paths: Iterable[str]) -> Removals:
        return cls([""], dict.fromkeys(paths, 0))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.files)

    @cached_property
    def _joined(self) -> str:
        """One search of this takes less time than building any index of it."""
        return "\0" + "/\0".join(self.files) + "/\0"

    def commit_of(self, path: str) -> str | None:
        """The commit that removed a file, or the last file of a folder."""
        places = [self.files[inner] for inner in self.under(path)]
        if path in self.files:
            places.append(self.files[path])
        return self.commits[max(places)] if places else None

    def under(self, folder: str) -> list[str]:
        return paths_under(self._sorted, folder)

    def ending_in(self, tail: str) -> list[str]:
        found, joined, needle = set(), self._joined, f"/{tail}/"
        place = joined.find(needle)
        while place >= 0:
            found.add(joined[joined.rfind("\0", 0, place) + 1 : place + len(needle) - 1])
            place = joined.find(needle, place + 1)
        return sorted(found)


def read_removals(git: Git, tip: str, cache_key: str) -> Removals:
    known = cache.load("removals", cache_key)
    if known and known["tip"] == tip:
        return Removals(known["commits"], known["files"])
    if known and git.attempt("merge-base", "--is-ancestor", known["tip"], tip) is not None:
        commits, files, revisions = known["commits"], known["files"], f"{known['tip']}..{tip}"
    else:
        commits, files, revisions = [], {}, tip
    options = ("--no-renames", "--diff-filter=D", "--name-only", "-z", "--format=%x01%H")
    # Not --reverse: git would hold every commit in memory before it printed one.
    for entry in reversed(git.run("log", *options, revisions, "--").split("\x01")[1:]):
        commit, _, names = entry.partition("\0")
        files.update(dict.fromkeys(names.removeprefix("\n").split("\0")[:-1], len(commits)))
        commits.append(commit)
    cache.store("removals", cache_key, {"tip": tip, "commits": commits, "files": files})
    return Removals(commits, files)
