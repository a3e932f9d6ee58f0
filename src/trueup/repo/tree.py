"""A read-only view of a repository's files."""

import posixpath
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar

from trueup.model import Obstacle, Source, UnreadableError

if TYPE_CHECKING:
    from trueup.repo.searches import Searches

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_LINK_HOPS = 16
_FEW_LINKS = 200
_OWN_REPORT = rb'"(?:format|schema)_version": 1,\s*"findings":|"driver": {\s*"name": "trueup"'

FILE, LINK, SUBMODULE = "100644", "120000", "160000"

Fact = TypeVar("Fact")


class Tree(ABC):
    """Paths are relative to the root and use forward slashes. The root itself is ""."""

    def __init__(self) -> None:
        self._sources: dict[str, Source] = {}
        self._asked: set[str] = set()
        self._facts: dict[object, Any] = {}
        self._unsaved: Mapping[str, bytes] = {}
        # In the base of a change, the files that it edits or removes.
        self.about_to_change: list[str] = []

    @property
    @abstractmethod
    def entries(self) -> Mapping[str, str]:
        """Each path, with a description that starts with its git mode."""

    @abstractmethod
    def _content(self, path: str, limit: int) -> bytes:
        """Up to `limit + 1` bytes of a file, or the target of a symbolic link."""

    @abstractmethod
    def is_ignored(self, path: str) -> bool:
        """Whether git would ignore a file or a folder at this path."""

    def prefetch(self) -> None:  # noqa: B027 (most trees have nothing to start)
        """Start listing the files, ahead of the first question."""

    @cached_property
    def paths(self) -> list[str]:
        """Every file, symbolic link and submodule, sorted."""
        return sorted(self.entries)

    @cached_property
    def folders(self) -> frozenset[str]:
        found = {""}
        for folder in {path.rpartition("/")[0] for path in self.entries}:
            while folder not in found:
                found.add(folder)
                folder = folder.rpartition("/")[0]
        return frozenset(found)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in (*self.paths, *sorted(self.folders)):
            index.setdefault(path.rpartition("/")[2].lower(), []).append(path)
        return index

    def named(self, name: str, *, any_case: bool = False) -> list[str]:
        """Files and folders, at any depth, whose last segment is `name`."""
        return [p for p in self._by_name.get(name.lower(), ()) if any_case or p.endswith(name)]

    def ending_in(self, tail: str) -> list[str]:
        """Files and folders whose last segments are `tail`."""
        named = self.named(tail.rpartition("/")[2])
        return [path for path in named if f"/{path}".endswith(f"/{tail}")]

    def under(self, folder: str) -> list[str]:
        return paths_under(self.paths, folder)

    def is_link(self, path: str) -> bool:
        return self.entries.get(path, "").startswith(LINK)

    def is_file(self, path: str) -> bool:
        return self.entries.get(self.resolve(path) or "", "").startswith("100")

    def is_folder(self, path: str) -> bool:
        return self.resolve(path) in self.folders

    def exists(self, path: str) -> bool:
        """Also true where the tree can't see: in a submodule, or through a link that leaves it."""
        if path in self.folders:
            return True
        real = self.resolve(path)
        return real is None or real in self.entries or real in self.folders

    def resolve(self, path: str) -> str | None:
        """Follow symbolic links. None means that the path leads out of this tree."""
        if not path.startswith(self._detours):
            return path
        for _ in range(MAX_LINK_HOPS):
            if path == ".." or path.startswith(("../", "/")):
                return None
            head = path
            while head not in self.entries and head not in self.folders:
                head = head.rpartition("/")[0]
            if head != path and self.entries.get(head, "").startswith(SUBMODULE):
                return None
            if not self.is_link(head):
                return path
            try:
                target = self._content(head, 4096).decode("utf-8", "surrogateescape")
            except UnreadableError:
                return None
            path = join(posixpath.dirname(head), target + path[len(head) :])
        return None

    @cached_property
    def _detours(self) -> tuple[str, ...]:
        """How a path starts if it may lead elsewhere. Nearly all don't, and are told at once."""
        odd = [path for path, entry in self.entries.items() if not entry.startswith("100")]
        return ("..", "/", *odd) if len(odd) <= _FEW_LINKS else ("",)

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        real = self.resolve(path)
        if real is None:
            raise leads_outside(path)
        if not self.is_file(real):
            cause = "it is not a file" if self.exists(real) else "it does not exist"
            raise UnreadableError(
                path, cause if real == path else f"it links to {real}, and {cause}"
            )
        if len(data := self._current(real, limit)) > limit:
            raise too_large(path, limit)
        return data

    def in_turn(self, paths: Sequence[str]) -> Iterator[str]:
        """The same paths, for a caller that reads each as it comes. A tree may then read ahead."""
        return iter(paths)

    def _current(self, path: str, limit: int) -> bytes:
        return self._unsaved[path] if path in self._unsaved else self._content(path, limit)

    def show_unsaved(self, files: Mapping[str, bytes]) -> None:
        """From now on, read an editor's buffers in place of these files."""
        changed = {path for path, _ in files.items() ^ self._unsaved.items()}
        self._sources = {p: s for p, s in self._sources.items() if self.resolve(p) not in changed}
        self._unsaved = files
        if changed:
            self._facts.clear()

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> Source:
        self._asked.add(path)
        if path not in self._sources or len(self._sources[path].raw) > limit:
            self._sources[path] = Source.decode(path, self.read_bytes(path, limit))
        return self._sources[path]

    @property
    def sources_read(self) -> list[Source]:
        return list(self._sources.values())

    @property
    def paths_read(self) -> list[str]:
        """Each path whose text was asked for, whether or not it could be read."""
        return sorted(self._asked)

    def try_read(self, path: str) -> Source | None:
        try:
            return self.read(path)
        except UnreadableError:
            return None

    def as_stored(self, source: Source) -> Source:
        """The form of a file to which git applies a patch."""
        return source

    def peek(self, path: str) -> bytes:
        """A file's bytes, to look for ASCII words in. Empty if the file can't be read."""
        try:
            return peek(self.read_bytes(path))
        except UnreadableError:
            return b""

    def blob_of(self, path: str) -> str:
        """Git's id of what reading this file gives, or "" if that is not known."""
        return ""

    def is_as_listed(self, path: str) -> bool:
        """Whether what was read of a file so far was surely the blob that `blob_of` gives."""
        return bool(self.blob_of(path))

    @cached_property
    def searches(self) -> "Searches":
        """Only a working tree has any from earlier runs."""
        from trueup.repo.searches import Searches

        return Searches({}, self.paths)

    @property
    def recently_changed(self) -> list[str]:
        """The files in which a search is likeliest to find what it has to find anew."""
        return self.about_to_change or self.searches.new_files

    def containing(self, word: str) -> list[str]:
        """The files that hold `word`."""
        return self.containing_any([word])

    def containing_any(self, words: Collection[str]) -> list[str]:
        """The files that hold one of these words, from one search, without trueup's own."""
        return [path for path in self._search(words) if not self.is_own_report(path)]

    def may_hold_words(self, words: Collection[str]) -> Iterable[str]:
        """At least the files in which one of these stands as a whole word. They are ASCII."""
        return self.paths

    def is_own_report(self, path: str) -> bool:
        """A baseline or a saved report quotes what is gone, which is no sign that it lives on."""
        is_json = path.endswith((".json", ".sarif"))
        return is_json and bool(re.search(_OWN_REPORT, self.peek(path)[:1000]))

    def _search(self, words: Collection[str]) -> list[str]:
        return self._holding(words, self.paths)

    def _holding(self, words: Collection[str], paths: Iterable[str]) -> list[str]:
        wanted = [word.encode("utf-8", "surrogateescape") for word in words]
        files = ((path, self.peek(path)) for path in paths if not self.is_link(path))
        return [path for path, data in files if any(word in data for word in wanted)]


def peek(data: bytes) -> bytes:
    """Without their NULs, ASCII words have the same bytes in every encoding that is read.

    So a search needs no decoder, whose import would double the time of a commit.
    """
    return data.replace(b"\0", b"")


def once_per_tree(work_out: Callable[[Tree], Fact]) -> Callable[[Tree], Fact]:
    """Keep a function's result with the tree, so that every auditor shares it."""

    @wraps(work_out, updated=())
    def remembered(tree: Tree) -> Fact:
        if work_out not in tree._facts:
            tree._facts[work_out] = work_out(tree)
        fact: Fact = tree._facts[work_out]
        return fact

    return remembered


def too_large(path: str, limit: int) -> UnreadableError:
    cause = f"it is larger than the limit of {limit:,} bytes"
    return UnreadableError(path, cause, Obstacle.TOO_LARGE)


def leads_outside(path: str) -> UnreadableError:
    cause = "it is a link that loops or leads out of the repository"
    return UnreadableError(path, cause, Obstacle.LEADS_OUTSIDE)


def join(folder: str, path: str) -> str:
    """Join and normalise. The root comes out as "", and a path above it starts with ".."."""
    joined = posixpath.normpath(f"{folder}/{path}" if folder and path[:1] != "/" else path)
    return "" if joined == "." else joined


def ancestors(path: str) -> list[str]:
    """The folders that hold `path`, from its own up to the root."""
    found = []
    while path:
        path = path.rpartition("/")[0]
        found.append(path)
    return found


def paths_under(sorted_paths: list[str], folder: str) -> list[str]:
    if not folder:
        return sorted_paths
    # "0" is the character after "/".
    start, end = (bisect_left(sorted_paths, folder + bound) for bound in "/0")
    return sorted_paths[start:end]
