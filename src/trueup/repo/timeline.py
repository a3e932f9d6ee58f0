"""Every earlier version of every file, from one walk along the first parents.

Time counts backwards. Step 0 is what isn't committed yet, or the audited change, and step 1 is the
commit before it. Moment 0 is the present, and moment `n + 1` is the state just before step `n`.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, zip_longest

from trueup.model import Source, UnreadableError
from trueup.repo import cache
from trueup.repo.change import Change
from trueup.repo.git import EMPTY_BLOBS, GitError
from trueup.repo.tree import MAX_FILE_BYTES, Tree, peek
from trueup.repo.walk import QUICK_TO_DIFF, Walk

# Commits are read and cached in batches. These count from the root, so new commits shift none.
_BATCH = 250
# Up to so many, listing what each step changed is quicker than going through all paths.
_FEW_STEPS = 30
# Stands in for the id of a file in the audited tree, which may have none.
PRESENT = "present"


class _Batch:
    """What up to 256 commits changed, in a form that loads quickly, as most of it is never asked.

    A path has a record for each commit that changed it: a space, the commit's place in two
    hexadecimal digits, and the id of the file before. All of it runs from the oldest to the newest.
    """

    def __init__(self, commits: Iterable[str] = (), files: Mapping[str, str] = {}) -> None:
        self.commits, self.files = list(commits), dict(files)

    def add(self, commit: str, before: Iterable[tuple[str, str]]) -> None:
        files, mark = self.files, _mark(len(self.commits))
        for path, blob in before:
            files[path] = f"{files.get(path, '')}{mark}{blob}"
        self.commits.append(commit)

    def changes(self, place: int) -> dict[str, str]:
        mark = _mark(place)
        found = sorted((path, records) for path, records in self.files.items() if mark in records)
        return {path: records.partition(mark)[2].partition(" ")[0] for path, records in found}

    def keep_only(self, commits: Sequence[str]) -> None:
        """Drop what another branch had."""
        pairs = enumerate(zip_longest(self.commits, commits))
        shared = next((place for place, (own, other) in pairs if own != other), len(commits))
        if shared < len(self.commits):
            del self.commits[shared:]
            end, files, self.files = _mark(shared).strip(), self.files, {}
            for path, records in files.items():
                if kept := [each for each in records.split() if each < end]:
                    self.files[path] = " " + " ".join(kept)


def _mark(place: int) -> str:
    return f" {place:02x}"


class Step:
    def __init__(self, batch: _Batch, place: int) -> None:
        self._batch, self._place = batch, place
        # Empty for step 0.
        self.commit = batch.commits[place]

    @cached_property
    def before(self) -> Mapping[str, str]:
        """Each path that it changed, with the id of its content before, or "" for a new file."""
        return self._batch.changes(self._place)

    @cached_property
    def earlier_files(self) -> list[str]:
        """The changed files that it didn't make."""
        return [path for path, blob in self.before.items() if blob]


class FileVersion:
    """It is read on first use. A file that didn't exist, or can't be read, is empty."""

    def __init__(self, path: str, blob: str, read: Callable[[], bytes | None]) -> None:
        self.path, self.blob, self._read = path, blob, read

    @classmethod
    def in_tree(cls, tree: Tree, path: str) -> "FileVersion":
        is_file = path in tree.entries and not tree.is_link(path)
        return cls(path, PRESENT if is_file else "", lambda: tree.read_bytes(path))

    @cached_property
    def data(self) -> bytes:
        try:
            return (self.blob and self._read()) or b""
        except UnreadableError:
            return b""

    @property
    def is_unreadable(self) -> bool:
        """Whether it is empty only because reading it failed."""
        return bool(self.blob) and not self.data and not self.blob.startswith(EMPTY_BLOBS)

    def peek(self) -> bytes:
        """As `Tree.peek`."""
        return peek(self.data)

    @cached_property
    def text(self) -> str:
        try:
            return Source.decode(self.path, self.data).text
        except UnreadableError:
            return ""


class Timeline:
    """History is read no further back than a question needs."""

    def __init__(
        self, walk: Walk, tree: Tree, pending: Change, key: str, note: Callable[[str], None]
    ) -> None:
        self.walk, self._tree = walk, tree
        self._key, self._note = key, note
        self.steps: list[Step] = []
        # Newest first, each with the step of its oldest commit.
        self._read: list[tuple[int, _Batch]] = []
        base, batch = pending.base.entries if pending.paths else {}, _Batch()
        batch.add("", ((path, _blob_of(base.get(path, ""))) for path in sorted(pending.paths)))
        self._add(batch)

    def steps_touching(self, path: str, until: int | None = None) -> Iterator[int]:
        """Newest first, as far back as the moment `until`."""
        count = 0
        while count < len(self._read) or self._read_further(until):
            for step, _ in _touches(path, self._read[count : count + 1]):
                if until is None or step < until:
                    yield step
            count += 1

    def reaches(self, step: int) -> bool:
        """Read as far back as a step. False if there is none so old."""
        while self._read_further(step + 1):
            pass
        return step < len(self.steps)

    def at(self, path: str, moment: int) -> FileVersion:
        """A file at a moment that an earlier question has reached."""
        for oldest, batch in reversed(self._read):
            if path in batch.files and oldest - len(batch.commits) + 1 < moment:
                for record in batch.files[path].split():
                    if oldest - int(record[:2], 16) < moment:
                        return self._version(path, record[2:])
        return FileVersion.in_tree(self._tree, path)

    def is_as_committed(self, file: FileVersion) -> bool:
        """Whether what follows from a version of an earlier moment may be cached."""
        is_listed = file.blob != PRESENT or self._tree.is_as_listed(file.path)
        return is_listed and not file.is_unreadable

    def former_versions(
        self, moments: Sequence[int], is_wanted: Callable[[str], bool], until: int | None = None
    ) -> Iterator[tuple[FileVersion, int, Sequence[int]]]:
        """What files held at these sorted moments, if a step before the moment `until` ended that.

        Each version comes once, with that step and its moments. A file's newest comes first.
        """
        if not moments:
            return
        last = moments[-1]
        until = last if until is None else min(until, last)
        batches = [each for each in self._read if each[0] - len(each[1].commits) + 1 < last]
        changed: Iterable[Iterable[str]] = (batch.files for _, batch in batches)
        if until < min(last, _FEW_STEPS):
            changed = (step.before for step in self.steps[:until])
        for path in filter(is_wanted, dict.fromkeys(chain.from_iterable(changed))):
            touches = _touches(path, batches)
            for (step, blob), (older, _) in zip(touches, [*touches[1:], (last, "")], strict=True):
                if step >= until:
                    break
                during = moments[bisect_right(moments, step) : bisect_right(moments, older)]
                if during and blob:
                    yield self._version(path, blob), step, during

    def read_ahead(self, files: Sequence[FileVersion]) -> Iterator[FileVersion]:
        """The same former versions, read by one call to git. Each can be dropped after its use."""
        contents = self.walk.git.read_objects([file.blob for file in files], MAX_FILE_BYTES)
        for file, data in zip(files, contents, strict=True):
            yield FileVersion(file.path, file.blob, partial(bytes, data or b""))

    def _version(self, path: str, blob: str) -> FileVersion:
        return FileVersion(path, blob, partial(self.walk.git.read_object, blob, MAX_FILE_BYTES))

    def _add(self, batch: _Batch) -> None:
        self.steps += [Step(batch, place) for place in reversed(range(len(batch.commits)))]
        self._read.append((len(self.steps) - 1, batch))

    def _read_further(self, until: int | None) -> bool:
        if (until is None or until > len(self.steps)) and (batch := next(self._batches, None)):
            self._add(batch)
            return True
        return False

    @cached_property
    def _batches(self) -> Iterator[_Batch]:
        return self._read_batches()

    def _read_batches(self) -> Iterator[_Batch]:
        try:
            commits = self.walk.first_parents[::-1]
            batches = [commits[start : start + _BATCH] for start in range(0, len(commits), _BATCH)]
            ahead = None
            while batches:
                commits = batches.pop()
                batch, ahead = ahead or self._start(commits), None
                # What follows an unknown batch is likely unknown too, so git reads on meanwhile.
                if batches and not batch.commits:
                    ahead = self._start(batches[-1])
                yield self._completed(batch, commits)
        except GitError as error:
            self._note(f"Names and versions were not followed through history: {error}")

    def _start(self, commits: list[str]) -> _Batch:
        """A batch goes by its oldest commit, so that new commits only add to it."""
        batch = _Batch(*cache.load("timeline", f"{self._key}\0{commits[0]}") or ())
        batch.keep_only(commits)
        self.walk.diff(commits[len(batch.commits) :][::-1])
        return batch

    def _completed(self, batch: _Batch, commits: list[str]) -> _Batch:
        unknown = commits[len(batch.commits) :]
        for commit, changes in zip(unknown, self.walk.changes_of(unknown), strict=True):
            batch.add(commit, changes)
        if unknown and (len(unknown) > QUICK_TO_DIFF or len(commits) in (len(unknown), _BATCH)):
            cache.store("timeline", f"{self._key}\0{commits[0]}", (batch.commits, batch.files))
        return batch


def _touches(path: str, batches: Iterable[tuple[int, _Batch]]) -> list[tuple[int, str]]:
    """The steps that changed a path, newest first, each with the id of the file before."""
    return [
        (oldest - int(record[:2], 16), record[2:])
        for oldest, batch in batches
        if path in batch.files
        for record in reversed(batch.files[path].split())
    ]


def _blob_of(entry: str) -> str:
    """From "MODE ID". Links and submodules have no content of their own."""
    return entry.split()[1] if entry.startswith("100") else ""
