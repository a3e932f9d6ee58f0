"""The three trees of a git repository: a commit, the index and the working tree."""

import os
import re
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from trueup.model import Obstacle, UnreadableError
from trueup.repo.folder import read_from_disk
from trueup.repo.git import Git, GitError
from trueup.repo.tree import FILE, LINK, SUBMODULE, Tree


class GitTree(Tree):
    """An entry reads "MODE OBJECT_ID", and may go on."""

    def __init__(self, git: Git) -> None:
        super().__init__()
        self.git = git
        self._ignored: dict[str, bool] = {}

    @abstractmethod
    def _list(self) -> dict[str, str]: ...

    @abstractmethod
    def _grep(self, *options: str) -> list[str]: ...

    @cached_property
    def _listing(self) -> dict[str, str]:
        return self._list()

    @property
    def entries(self) -> Mapping[str, str]:
        return self._listing

    def is_ignored(self, path: str) -> bool:
        if path not in self._ignored:
            self._ignored[path] = self.git.ignores(path) or self.git.ignores(path + "/")
        return self._ignored[path]

    def _content(self, path: str, limit: int) -> bytes:
        data = self.git.read_object(self.entries[path].split()[1], limit)
        if data is None:
            raise UnreadableError(path, "this clone lacks its content", Obstacle.NOT_IN_CLONE)
        return data

    def containing(self, word: str) -> list[str]:
        # The optional NULs find it in UTF-16 too. Git may be built without such patterns.
        either_width = r"\x00?".join(map(re.escape, word))
        for pattern in (("-P", "-e", either_width), ("-F", "-e", word)):
            with suppress(GitError):
                found = self._grep("grep", "-z", "-l", "-a", "--no-textconv", *pattern)
                return sorted(path for path in set(found) if path in self.entries)
        # Git gives up at the first object that a partial clone lacks.
        return super().containing(word)

    def _run_grep(self, *args: str) -> list[str]:
        return self.git.run(*args, accept=(0, 1)).split("\0")


def _parse_listing(output: str) -> dict[str, str]:
    records = (record.partition("\t") for record in output.split("\0")[:-1])
    return {path: description for description, _, path in records}


class CommitTree(GitTree):
    def __init__(self, git: Git, commit: str) -> None:
        super().__init__(git)
        self.commit = commit

    def _list(self) -> dict[str, str]:
        listing = self.git.run("ls-tree", "-r", "-z", "--full-tree", self.commit)
        return {p: e[:7] + e.rpartition(" ")[2] for p, e in _parse_listing(listing).items()}

    def _grep(self, *options: str) -> list[str]:
        return [name.partition(":")[2] for name in self._run_grep(*options, self.commit, "--")]


class IndexTree(GitTree):
    def __init__(self, git: Git) -> None:
        super().__init__(git)
        # Every run needs this, so git lists the files while the change is read.
        self._listed = git.in_background("ls-files", "-z", "--stage")

    def _list(self) -> dict[str, str]:
        return _parse_listing(self._listed())

    def _grep(self, *options: str) -> list[str]:
        return self._run_grep(*options, "--cached")


class WorkTree(GitTree):
    """Tracked files that are on disk or hidden by a sparse checkout, and untracked ones."""

    def __init__(self, git: Git) -> None:
        super().__init__(git)
        self._real_folders: set[str] = set()
        # These are filled along with the entries.
        self._untracked: list[str] = []
        self._dirty: dict[str, str] = {}

    @property
    def untracked(self) -> list[str]:
        return self._untracked if self.entries else []

    @property
    def lacks_tracked_files(self) -> bool:
        return not self.entries or "D" in self._dirty.values()

    def _list(self) -> dict[str, str]:
        commands = (
            ["ls-files", "-z", "--others", "--exclude-standard"],
            ["diff-files", "-z", "--name-status", "--no-renames", "--ignore-submodules=all"],
            ["ls-files", "-z", "--stage"],
        )
        others, dirty, staged = [
            self.git.start(c, extra=self.git.without_filters) for c in commands
        ]
        entries = _parse_listing(self.git.finish(staged))
        fields = self.git.finish(dirty).split("\0")
        self._dirty = dict(zip(fields[1::2], fields[::2], strict=False))
        for path, status in self._dirty.items():
            full = os.path.join(self.git.folder, path)
            if status == "T":
                entries[path] = (LINK if os.path.islink(full) else FILE) + entries[path][6:]
            # A file that could not be checked out for lack of its content was not deleted.
            elif status == "D" and self.git.object_size(entries[path].split()[1]) is not None:
                del entries[path]
        for path in self.git.finish(others).split("\0")[:-1]:
            is_link = os.path.islink(os.path.join(self.git.folder, path))
            entries[path.rstrip("/")] = (
                SUBMODULE if path.endswith("/") else LINK if is_link else FILE
            )
            self._untracked.append(path.rstrip("/"))
        return entries

    def _content(self, path: str, limit: int) -> bytes:
        try:
            return read_from_disk(self.git.folder, path, limit, self._real_folders)
        except UnreadableError:
            is_tracked = " " in self.entries[path]
            if is_tracked and not os.path.lexists(os.path.join(self.git.folder, path)):
                return super()._content(path, limit)
            raise

    def _grep(self, *options: str) -> list[str]:
        found = self._run_grep(*options)
        return found + self._run_grep(*options, "--untracked") if self.untracked else found
