"""Which commit last removed each path."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from trueup.repo import cache
from trueup.repo.git import Git, GitError
from trueup.repo.tree import ancestors, paths_under
from trueup.repo.walk import QUICK_TO_DIFF, Walk

# For so many of the newest commits git lists every change, as the timeline is likely to need them.
_IN_FULL = 5000


class Removals:
    def __init__(self, commits: list[str], files: dict[str, int]) -> None:
        # Oldest first.
        self.commits = commits
        # From a path to its place in `commits`.
        self.files = files
        self._files_around: dict[str, str | None] = {}

    @classmethod
    def at_once(cls, paths: Iterable[str]) -> Removals:
        return cls([""], dict.fromkeys(paths, 0))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.files)

    @cached_property
    def _joined(self) -> str:
        """A search of this takes less time than building an index of every tail."""
        return "\0" + "/\0".join(self.files) + "/\0"

    @cached_property
    def _segments(self) -> set[str]:
        parts = [path.rpartition("/") for path in self.files]
        folders = {folder for folder, _, _ in parts}
        return {name for _, _, name in parts}.union("/".join(folders).split("/"))

    def commit_of(self, path: str) -> str | None:
        """The commit that removed a file, or the last file of a folder."""
        if path and path.rpartition("/")[2] not in self._segments:
            return None
        places = [self.files[inner] for inner in self.under(path)]
        if path in self.files:
            places.append(self.files[path])
        return self.commits[max(places)] if places else None

    def file_around(self, folder: str) -> str | None:
        """The nearest of a folder and those above it that was removed as a file."""
        if folder not in self._files_around:
            nearest = (each for each in (folder, *ancestors(folder)) if each in self.files)
            self._files_around[folder] = next(nearest, None)
        return self._files_around[folder]

    def under(self, folder: str) -> list[str]:
        return paths_under(self._sorted, folder)

    def ending_in(self, tail: str) -> list[str]:
        if not self._segments.issuperset(tail.split("/")):
            return []
        found, joined, needle = set(), self._joined, f"/{tail}/"
        place = joined.find(needle)
        while place >= 0:
            found.add(joined[joined.rfind("\0", 0, place) + 1 : place + len(needle) - 1])
            place = joined.find(needle, place + 1)
        return sorted(found)


class RemovalSearch:
    """Starts git at once, so that other work can go on while it runs.

    What each commit deleted is cached. Their order is not, as a merge can change it.
    """

    def __init__(self, walk: Walk, cache_key: str) -> None:
        self._walk, self._key = walk, cache_key
        known = cache.load("removals", cache_key) or {"tip": None, "deleted": {}}
        # By commit, newest first. Those that deleted nothing are left out.
        self._deleted: dict[str, list[str]] = known["deleted"]
        self._is_new = known["tip"] != walk.tip
        unseen = walk.non_merges_since(known["tip"]) if self._is_new else []
        self._logs = walk.diff(unseen[:_IN_FULL]) + walk.diff_deletions(unseen[_IN_FULL:])
        self._is_worth_storing = not known["tip"] or len(unseen) > QUICK_TO_DIFF

    def result(self) -> Removals:
        deleted = self._deleted
        if self._is_new:
            for log in self._logs:
                deleted |= log.deleted
            deleted = {each: deleted[each] for each in self._walk.non_merges if each in deleted}
        if self._is_worth_storing:
            cache.store("removals", self._key, {"tip": self._walk.tip, "deleted": deleted})
        commits = list(reversed(deleted))
        return Removals(commits, {p: n for n, each in enumerate(commits) for p in deleted[each]})


def markdown_lines_with(git: Git, commit: str, word: str) -> list[str] | None:
    """The lines of a commit's Markdown files that hold `word`, or None if git failed."""
    search = ("grep", "-h", "-I", "-F", "--no-textconv", "--no-line-number", "--no-column")
    where = commit, "--", "*.md", "*.mdc"
    with suppress(GitError):
        return git.run(*search, "--no-color", "-e", word, *where, accept=(0, 1)).splitlines()
    return None
