"""The one walk through history: the commits that lead to a tip, and what each changed."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from trueup.repo import cache
from trueup.repo.git import Git, GitError, Job, decode

_LOG = (
    "log --stdin --no-walk=unsorted --diff-merges=first-parent --root --raw --no-renames"
    " --no-abbrev -z --format=%x01%H"
)
_LIST = ("rev-list", "--parents", "--ignore-missing")
# A file's name may hold the mark too.
_NEXT_COMMIT = re.compile(rb"\x01(?<![^\0]\x01)(?=[0-9a-f]{40,64}\0)")
_MAX_PROCESSES = 4
_LEAST_SHARE = 300
_BLOCK_BYTES = 1024 * 1024
# So many commits are diffed again sooner than a cache with them is written.
QUICK_TO_DIFF = 20


class Log:
    """The diffs of some commits. They stay in git's file, as they may be too long to hold."""

    def __init__(self, job: Job, count: int) -> None:
        self._job, self._unread = job, count

    @cached_property
    def _index(self) -> tuple[dict[str, tuple[int, int]], dict[str, list[str]]]:
        places, deleted, offset = {}, {}, 0
        for entry in self._entries():
            commit = decode(entry[: entry.find(b"\0")])
            places[commit] = offset, len(entry)
            offset += len(entry) + 1
            if b"0 D\0" in entry:
                deleted[commit] = re.findall("00000 D\0([^\0]*)", decode(entry))
        return places, deleted

    def _entries(self) -> Iterator[bytes]:
        file, rest = self._job.output(), b""
        while block := file.read(_BLOCK_BYTES):
            *whole, rest = _NEXT_COMMIT.split(rest + block)
            yield from whole
        yield rest

    @property
    def deleted(self) -> dict[str, list[str]]:
        """The commits that deleted files, with their paths."""
        return self._index[1]

    def changes_of(self, commit: str) -> list[tuple[str, str]]:
        offset, length = self._index[0][commit]
        file = self._job.output()
        file.seek(offset)
        fields = decode(file.read(length)).replace("\0\n", "\0", 1).split("\0")
        self._unread -= 1
        if not self._unread:  # A long history has more logs than a process may have open files.
            self._job.close()
        # Each path follows ":OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS".
        end = 15 + len(commit)
        blobs = [header[15:end] if header[1:4] == "100" else "" for header in fields[1::2]]
        return list(zip(fields[2::2], blobs, strict=False))


class Walk:
    """No commit is diffed twice, whether for what it removed or for the timeline."""

    def __init__(self, git: Git, tip: str, cache_key: str) -> None:
        self.git, self.tip, self._key = git, tip, cache_key
        self._logs: dict[str, Log] = {}

    def prefetch(self) -> None:
        _ = self._first_listing

    @cached_property
    def _first_listing(self) -> tuple[Job | None, str]:
        """Git's list of the commits that the cache lacks, and the cached list."""
        known: str = cache.load("parents", self._key) or ""
        if not known:
            return self._list(), ""
        known_tip = known[: len(self.tip)]
        return None if known_tip == self.tip else self._list(f"^{known_tip}"), known

    @cached_property
    def _listing(self) -> tuple[Job | None, str]:
        """A merge can put commits between the known ones, and another branch lacks some."""
        job, known = self._first_listing
        if job and known:
            new = job.text()
            has_merge = any(line.count(" ") != 1 for line in new.splitlines())
            if has_merge or not new.endswith(f" {known[: len(self.tip)]}\n"):
                return self._list(), ""
        return job, known

    def _list(self, *options: str) -> Job:
        return self.git.in_background(*_LIST, self.tip, *options, "--")

    @cached_property
    def _parents(self) -> dict[str, str]:
        """Those of each commit, newest first, with spaces between them."""
        (job, known), size = self._listing, len(self.tip)
        new = job.text() if job else ""
        if not known or new.count("\n") > QUICK_TO_DIFF:
            cache.store("parents", self._key, new + known)
        return {line[:size]: line[size + 1 :] for line in (new + known).splitlines()}

    @cached_property
    def non_merges(self) -> list[str]:
        """Newest first."""
        return [commit for commit, parents in self._parents.items() if " " not in parents]

    @cached_property
    def first_parents(self) -> list[str]:
        """The tip, its first parent, and so on."""
        line, commit, parents = [], self.tip, self._parents
        while commit:
            line.append(commit)
            commit = parents[commit][: len(commit)]
        return line

    def non_merges_since(self, known: str | None) -> list[str]:
        """All of them, if that commit is gone."""
        _ = self._listing  # Their order is asked for later, and git can work on it meanwhile.
        listed = known and self.git.attempt("rev-list", "--no-merges", f"{known}..{self.tip}")
        return self.non_merges if listed is None else listed.split()

    def place_of_fork(self, other: str) -> int | None:
        """Where in `first_parents` another tip's line joins them, if that is not too far down."""
        if other == self.tip:
            return 0
        places = {commit: place for place, commit in enumerate(self.first_parents)}
        if other not in places:
            line = self.git.attempt("rev-list", "--first-parent", "--max-count=1000", other, "--")
            other = next(filter(places.__contains__, (line or "").split()), "")
        return places.get(other)

    def diff(self, commits: Sequence[str]) -> list[Log]:
        """Start diffing commits against their first parents, for `changes_of`."""
        for share in _shares([each for each in commits if each not in self._logs]):
            self._logs |= dict.fromkeys(share, self._start(share))
        return list(dict.fromkeys(map(self._logs.__getitem__, commits)))

    def diff_deletions(self, commits: Sequence[str]) -> list[Log]:
        return [self._start(share, "--diff-filter=D") for share in _shares(commits)]

    def changes_of(self, commits: Sequence[str]) -> Iterator[list[tuple[str, str]]]:
        """For each commit, the paths that it changed, each with the id of any file before."""
        for place, commit in enumerate(commits):
            try:
                changes = self._logs[commit].changes_of(commit)
            except GitError:  # The fault may lie in another commit of the same log.
                self._logs |= dict.fromkeys(commits[place:], self._start(commits[place:]))
                changes = self._logs[commit].changes_of(commit)
            yield changes

    def _start(self, commits: Sequence[str], *options: str) -> Log:
        job = self.git.in_background(*_LOG.split(), *options, stdin="\n".join(commits) + "\n")
        return Log(job, len(commits))


def _shares(commits: Sequence[str]) -> list[Sequence[str]]:
    """Diffing the commits is nearly all of the work, and git does it on one core."""
    size = max(len(commits) // min(os.cpu_count() or 1, _MAX_PROCESSES) + 1, _LEAST_SHARE)
    return [commits[start : start + size] for start in range(0, len(commits), size)]
