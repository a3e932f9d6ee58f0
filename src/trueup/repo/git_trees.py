"""The three trees of a git repository: a commit, the index and the working tree."""

import os
import re
import time
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from subprocess import Popen
from typing import TYPE_CHECKING

from trueup.model import Obstacle, Source, UnreadableError
from trueup.repo.folder import read_from_disk
from trueup.repo.git import EMPTY_BLOBS, Git, GitError, Job
from trueup.repo.tree import FILE, LINK, MAX_FILE_BYTES, SUBMODULE, Tree

if TYPE_CHECKING:
    from trueup.repo.searches import Searches

# What LFS, git-crypt and their kind store: a pointer, binary ciphertext, or Base64.
_STAND_IN = re.compile(rb"version https://git-lfs|[^\0]{0,99}+\0|[A-Za-z0-9+/]{60}")
_INDEX = ("ls-files", "-z", "--stage", "-v")
_EDITED = ("diff-files", "-z", "--name-status", "--no-renames", "--ignore-submodules=all")
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
# Up to this many files, reading each is quicker than one search by git.
_FEW = 200
_GREP = ("grep", "-z", "-l", "-a", "--no-textconv")
# The mark with which a file in UTF-16 or UTF-32 starts.
_WIDE_TEXT = r"^(?:\xff\xfe|\xfe\xff|\0\0\xfe\xff)"
# It goes on a command line, which is short on Windows.
_LONGEST_PATTERN = 25_000


class GitTree(Tree):
    """An entry reads "MODE OBJECT_ID", and may go on."""

    def __init__(self, git: Git) -> None:
        super().__init__()
        self.git = git
        self._ignored: dict[str, bool] = {}
        # Git doesn't look whether these were edited: `--assume-unchanged`, sparse, or in conflict.
        self._unwatched: set[str] = set()
        self._ahead: dict[str, bytes] = {}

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

    def _parse_index(self, listing: str) -> dict[str, str]:
        entries = {}
        for record in listing.split("\0")[:-1]:
            description, _, path = record.partition("\t")
            entries[path] = description[2:]
            if record[0] != "H":
                self._unwatched.add(path)
        return entries

    def is_ignored(self, path: str) -> bool:
        if path not in self._ignored:
            self._ignored[path] = self.git.ignores(path) or self.git.ignores(path + "/")
        return self._ignored[path]

    def _content(self, path: str, limit: int) -> bytes:
        blob = self.entries[path].split()[1]
        data = self._ahead.get(blob) or self.git.read_object(blob, limit)
        if data is None:
            raise UnreadableError(path, "this clone lacks its content", Obstacle.NOT_IN_CLONE)
        return self._smudged(path, limit) if self._stands_in(path, data) else data

    def in_turn(self, paths: Sequence[str]) -> Iterator[str]:
        blobs = [self.entries[path].split()[1] for path in paths]
        contents = self.git.read_objects(blobs, MAX_FILE_BYTES)
        for path, blob, data in zip(paths, blobs, contents, strict=True):
            # A larger one was cut, and its reader may have a higher limit.
            self._ahead = {blob: data} if data and len(data) <= MAX_FILE_BYTES else {}
            yield path

    def _stands_in(self, path: str, data: bytes) -> bool:
        return bool(_STAND_IN.match(data)) and self.git.is_filtered(path)

    def _smudged(self, path: str, limit: int) -> bytes:
        """No filter is run, but the file on disk has the text if git last saw it as this blob."""
        listed = self.git.attempt("ls-files", "--stage", "--debug", "--", f":(literal){path}")
        with suppress(OSError, UnreadableError):
            status = os.lstat(os.path.join(self.git.folder, path))
            times = f"mtime: {int(status.st_mtime)}:(?:0|{status.st_mtime_ns % 10**9})"
            seen = rf"(?s){self.entries[path].split()[1]}.*{times}\n.*size: {status.st_size}\s"
            if re.search(seen, listed or ""):
                data = read_from_disk(self.git.folder, path, limit)
                if not _STAND_IN.match(data):
                    return data
        raise _filtered(path)

    def blob_of(self, path: str) -> str:
        entry = self.entries.get(path, "")
        return entry.split()[1] if entry.startswith("100") else ""

    def _search(self, words: Collection[str]) -> list[str]:
        if not words:
            return []
        # The optional NULs find them in UTF-16 too. Git may be built without such patterns.
        either_width = "|".join(r"\x00?".join(map(re.escape, word)) for word in words)
        plain = [part for word in words for part in ("-e", word)]
        for pattern in (("-P", "-e", either_width), ("-F", *plain)):
            with suppress(GitError):
                found = self._grep(*_GREP, *pattern)
                return sorted(path for path in set(found) if path in self.entries)
        # Git gives up at the first object that a partial clone lacks.
        return super()._search(words)

    def may_hold_words(self, words: Collection[str]) -> Iterable[str]:
        # Grouped by their first letters, so that git tries few of them at each place.
        by_start: dict[str, list[str]] = {}
        for word in words:
            by_start.setdefault(word[0], []).append(word[1:])
        choices = "|".join(f"{start}(?:{'|'.join(ends)})" for start, ends in by_start.items())
        if 0 < len(choices) < _LONGEST_PATTERN:
            with suppress(GitError):
                found = self._grep(*_GREP, "-P", "-e", rf"\b(?:{choices})\b|{_WIDE_TEXT}")
                return self.entries.keys() & {*found, *self._unwatched, *self._unsaved}
        return self.paths

    def _run_grep(self, *args: str) -> list[str]:
        return self.git.run(*args, accept=(0, 1)).split("\0")


def _filtered(path: str) -> UnreadableError:
    cause = "git stores it through a filter, such as LFS or encryption, which trueup doesn't run"
    return UnreadableError(path, cause, Obstacle.NOT_IN_CLONE)


class CommitTree(GitTree):
    def __init__(self, git: Git, commit: str) -> None:
        super().__init__(git)
        self.commit = commit

    def prefetch(self) -> None:
        _ = self._listed

    @cached_property
    def _listed(self) -> Job:
        return self.git.in_background("ls-tree", "-r", "-z", "--full-tree", self.commit)

    def _list(self) -> dict[str, str]:
        records = (record.partition("\t") for record in self._listed.text().split("\0")[:-1])
        return {path: entry[:7] + entry.rpartition(" ")[2] for entry, _, path in records}

    def _grep(self, *options: str) -> list[str]:
        return [name.partition(":")[2] for name in self._run_grep(*options, self.commit, "--")]


class IndexTree(GitTree):
    def __init__(self, git: Git) -> None:
        super().__init__(git)
        # Every run needs this, so git lists the files while the change is read.
        self._lister: Popen[bytes] | None = git.start(_INDEX)

    def _list(self) -> dict[str, str]:
        # If it fails, the next question starts it again.
        lister, self._lister = self._lister or self.git.start(_INDEX), None
        return self._parse_index(self.git.finish(lister))

    def leave_out(self, paths: Iterable[str]) -> None:
        for path in paths:
            del self._listing[path]

    def _grep(self, *options: str) -> list[str]:
        """Files on disk need no unpacking, so git searches those that are as they were staged."""
        if len(unlike := self._unlike_the_disk) > _FEW:
            return self._run_grep(*options, "--cached")
        found = [path for path in self._run_grep(*options) if path not in unlike]
        literal = [f":(literal){path}" for path in unlike]
        return found + self._run_grep(*options, "--cached", "--", *literal) if unlike else found

    @cached_property
    def _unlike_the_disk(self) -> set[str]:
        edited = self.git.run(*_EDITED, extra=self.git.without_filters).split("\0")[1::2]
        return self._unwatched.union(edited) if self.entries else set()


class WorkTree(GitTree):
    """Tracked files that are on disk or hidden by a sparse checkout, and untracked ones."""

    def __init__(self, git: Git) -> None:
        super().__init__(git)
        self._real_folders: set[str] = set()
        # These are filled along with the entries.
        self._untracked: list[str] = []
        self._dirty: dict[str, str] = {}
        self._listed_at = 0
        self._unreadable: set[str] = set()

    @property
    def untracked(self) -> list[str]:
        return self._untracked if self.entries else []

    @property
    def edited(self) -> list[str]:
        """The tracked files that differ from the index."""
        return list(self._dirty) if self.entries else []

    @property
    def lacks_tracked_files(self) -> bool:
        return not self.entries or "D" in self._dirty.values()

    def prefetch(self) -> None:
        _ = self._listers

    @cached_property
    def _listers(self) -> list[Popen[bytes]]:
        self._listed_at = time.time_ns()
        commands = _UNTRACKED, _EDITED, _INDEX
        return [self.git.start(each, extra=self.git.without_filters) for each in commands]

    def _list(self) -> dict[str, str]:
        others, dirty, staged = self._listers
        del self._listers  # If one fails, the next question starts them again.
        Source.decode("", b"")  # The decoder loads in the time that git takes.
        entries = self._parse_index(self.git.finish(staged))
        fields = self.git.finish(dirty).split("\0")
        self._dirty = dict(zip(fields[1::2], fields[::2], strict=False))
        for path, status in self._dirty.items():
            full = os.path.join(self.git.folder, path)
            if status == "T":
                entries[path] = (LINK if os.path.islink(full) else FILE) + entries[path][6:]
                self._unwatched.add(path)  # `git grep` skips a link that became a file.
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

    def blob_of(self, path: str) -> str:
        if " " not in self.entries.get(path, "") or path in self._dirty or path in self._unwatched:
            return ""
        return "" if path in self._unsaved else super().blob_of(path)

    @cached_property
    def searches(self) -> "Searches":
        from trueup.repo.searches import Searches

        entries = self.entries
        odd = {*self._untracked, *self._dirty, *self._unwatched, *self._unsaved}
        unknown = (path for path in odd if entries.get(path, "").startswith("100"))
        return Searches(entries, unknown, self.git.folder, self._is_in_doubt)

    def is_as_listed(self, path: str) -> bool:
        return super().is_as_listed(path) and not self._is_in_doubt(path)

    def _is_in_doubt(self, path: str) -> bool:
        """Whether a file could not be read, or was written after git listed it."""
        try:
            written = os.lstat(f"{self.git.folder}/{path}").st_mtime_ns
        except OSError:
            return True
        return written >= self._listed_at or path in self._unreadable

    def show_unsaved(self, files: Mapping[str, bytes]) -> None:
        super().show_unsaved(files)
        for path in files:
            self.searches.distrust(path)

    def _search(self, words: Collection[str]) -> list[str]:
        question = "\0".join(sorted(words))
        found, run = self.searches.recall(question)
        changed = self.searches.changed_since(run)
        if run and len(changed) <= _FEW and all(map(self._is_readable, changed)):
            found += self._holding(words, changed)
        else:
            found = [path for path in super()._search(words) if path not in self._unsaved]
            found += self._holding(words, filter(self.is_file, self._unsaved))
        self.searches.keep(question, found)
        return sorted(set(found))

    def in_turn(self, paths: Sequence[str]) -> Iterator[str]:
        return iter(paths)

    def _is_readable(self, path: str) -> bool:
        """Git also searches what is too large for trueup to read."""
        try:
            self.read_bytes(path)
        except UnreadableError:
            return False
        return True

    def _content(self, path: str, limit: int) -> bytes:
        try:
            return self._on_disk(path, limit)
        except UnreadableError:
            self._unreadable.add(path)
            raise

    def _on_disk(self, path: str, limit: int) -> bytes:
        try:
            data = read_from_disk(self.git.folder, path, limit, self._real_folders)
        except UnreadableError:
            is_tracked = " " in self.entries[path]
            if is_tracked and not os.path.lexists(os.path.join(self.git.folder, path)):
                return super()._content(path, limit)
            raise
        if self._stands_in(path, data) and data == self._blob_on_record(path, limit):
            raise _filtered(path)
        return data

    def _blob_on_record(self, path: str, limit: int) -> bytes | None:
        _, *rest = self.entries[path].split()
        return self.git.read_object(rest[0], limit) if rest else None

    def as_stored(self, source: Source) -> Source:
        """`git apply` first converts line ends and any `working-tree-encoding`."""
        if source.encoding == "utf-8":
            return source
        from hashlib import sha1

        arguments = "hash-object", "--", source.path
        stored = self.git.run(*arguments, extra=self.git.without_filters).strip()
        for form in (source, replace(source, encoding="utf-8", bom=b"")):
            for each in (form, replace(form, raw=form.text)):
                if sha1(b"blob %d\0%s" % (len(each.data), each.data)).hexdigest() == stored:
                    return each
        return source

    @contextmanager
    def index_with_untracked(self, index: str, commit: str) -> Iterator[dict[str, str]]:
        """Variables under which git knows the untracked files, from a copy of its index."""
        from shutil import copy2
        from tempfile import TemporaryDirectory

        blob = EMPTY_BLOBS[len(commit) > 40]
        # With no times on record, git takes each for edited, and reads it from the disk.
        modes = ((self.entries[path][:6], path) for path in self.untracked)
        lines = "".join(f"{mode} {blob}\t{path}\0" for mode, path in modes if mode != SUBMODULE)
        with TemporaryDirectory() as folder:
            variables = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            with suppress(FileNotFoundError):  # A clone made with `--no-checkout` has none.
                copy2(index, variables["GIT_INDEX_FILE"])
            command = "update-index", "--no-split-index", "-z", "--index-info"
            self.git.run(*command, stdin=lines, extra=variables | self.git.without_filters)
            yield variables

    def _grep(self, *options: str) -> list[str]:
        found = self._run_grep(*options)
        return found + self._run_grep(*options, "--untracked") if self.untracked else found
