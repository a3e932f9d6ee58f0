"""A few files of an earlier state, read by name. Listing a whole commit would take far longer."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

from trueup.model import Source, UnreadableError
from trueup.repo.change import Change
from trueup.repo.git import Git, decode
from trueup.repo.tree import MAX_FILE_BYTES, join, peek


class Snapshot(Protocol):
    """A `Tree` is one too."""

    def try_read(self, path: str) -> Source | None: ...

    def under(self, folder: str) -> list[str]: ...


class CommitSnapshot:
    """Symbolic links are not followed."""

    def __init__(self, git: Git, commit: str, read: dict[tuple[str, str], Source | None]) -> None:
        """Commits share `read`, so a listed file is read once, however many of them hold it."""
        self._git = git
        self.commit = commit
        self._read = read
        self._blobs: dict[str, str] = {}

    def try_read(self, path: str) -> Source | None:
        key = path, self._blobs.get(path, self.commit)
        if key not in self._read:
            self._read[key] = self._decode(path)
        return self._read[key]

    def _decode(self, path: str) -> Source | None:
        with suppress(UnreadableError):
            return None if (data := self._object(path)) is None else Source.decode(path, data)
        return None

    def peek(self, path: str) -> bytes:
        """As `Tree.peek`."""
        return peek(self._object(path) or b"")

    def under(self, folder: str) -> list[str]:
        return sorted(self._files(folder))

    def _files(self, folder: str) -> Iterator[str]:
        # Each entry of a tree object is a mode, a name, and an id as long as a commit's.
        entry = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(self.commit.rstrip("^")) // 2)
        for mode, name, blob in re.findall(entry, self._object(folder) or b""):
            path = join(folder, decode(name))
            self._blobs[path] = blob.hex()
            yield from self._files(path) if mode == b"40000" else [path]

    def _object(self, path: str) -> bytes | None:
        name = self._blobs.get(path) or f"{self.commit}:{path}"
        return self._git.read_object(name, MAX_FILE_BYTES)


class BaseSnapshot:
    """The base of a change, in which a renamed file also answers to its new path."""

    def __init__(self, change: Change) -> None:
        self._change = change

    def try_read(self, path: str) -> Source | None:
        return self._change.base.try_read(self._change.old_path(path))

    def under(self, folder: str) -> list[str]:
        return self._change.base.under(folder)
