"""What became of a path that is no longer there, and the earlier states of one that is."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from trueup.model import Source
from trueup.repo import cache
from trueup.repo.change import Change, Diff, read_change
from trueup.repo.git import Git, GitError
from trueup.repo.git_trees import WorkTree
from trueup.repo.removals import Removals, RemovalSearch
from trueup.repo.snapshots import BaseSnapshot, CommitSnapshot, Snapshot
from trueup.repo.tree import SUBMODULE, Tree
from trueup.repo.walk import Walk

if TYPE_CHECKING:
    from trueup.repo.memo import Memo
    from trueup.repo.timeline import Timeline

MAX_RENAME_HOPS = 20
_SAMPLE_OF_FOLDER = 20
# Stands in for the commit of a change that is being audited, or is not committed yet.
PENDING = ""


def in_commit(commit: str) -> str:
    """When something happened, as messages say it."""
    return f"in {commit[:7]}" if commit else "in this change"


class Clone(Protocol):
    """What history needs of a `Repository`."""

    git: Git | None

    @property
    def head(self) -> str | None: ...

    @property
    def is_shallow(self) -> bool: ...

    @property
    def history_key(self) -> str: ...

    def note(self, text: str) -> None: ...


@dataclass(frozen=True)
class Removal:
    """The end of a path, or of a name that was defined at `path`."""

    path: str
    commit: str
    # Where the chain of renames ends, if that is a path or a name that exists.
    successor: str | None = None
    # The last state that had the name.
    before: Snapshot | None = field(default=None, compare=False, repr=False)
    # Git could not tell whether it was renamed.
    may_have_moved: bool = False

    @property
    def when(self) -> str:
        return in_commit(self.commit)

    def describe(self, subject: str, successor: str | None = None) -> str:
        if shown := successor or self.successor:
            return f"`{subject}` moved to `{shown}{'/' * subject.endswith('/')}` {self.when}"
        what = "moved or deleted" if self.may_have_moved else "deleted"
        return f"`{subject}` was {what} {self.when}"


# The released name.
Fate = Removal


class History:
    """The past of `tree`: the change that leads to it, and the commits before that."""

    def __init__(
        self, repo: Clone, tree: Tree, tip: str | None, pending: Callable[[], Change | None]
    ) -> None:
        self._repo = repo
        self._tree = tree
        self._tip = tip
        self._pending = pending
        self._removals: dict[str, Removal] = {}
        self._commits: dict[str, CommitSnapshot] = {}
        self._read: dict[tuple[str, str], Source | None] = {}
        self._changes: dict[str, Change | None] = {}

    @cached_property
    def _change(self) -> Change | None:
        return self._pending()

    @cached_property
    def _recent(self) -> Removals:
        return Removals.at_once(self._change.removed if self._change else ())

    @cached_property
    def _walk(self) -> Walk | None:
        git = self._repo.git
        return Walk(git, self._tip, self._repo.history_key) if git and self._tip else None

    @cached_property
    def _search(self) -> RemovalSearch | None:
        return RemovalSearch(self._walk, self._repo.history_key) if self._walk else None

    def prefetch_commits(self) -> None:
        """Start listing the commits, which `prefetch` may have to wait for."""
        if self._walk:
            self._walk.prefetch()

    def prefetch(self) -> None:
        """Start the walk through history, ahead of the first question."""
        with suppress(GitError):  # The first question meets it again, and notes it.
            self.prefetch_commits()
            _ = self._search

    @cached_property
    def memo(self) -> "Memo":
        """For results that follow from commits and blobs alone."""
        from trueup.repo.memo import Memo

        return Memo("history", self._repo.history_key)

    @cached_property
    def _earlier(self) -> Removals:
        if self._tip and self._repo.is_shallow:
            self._repo.note(
                "This is a shallow clone: a path removed before its first commit can't be told "
                "from one that never existed. `git fetch --unshallow` brings the rest."
            )
        try:
            return self._search.result() if self._search else Removals.at_once(())
        except GitError as error:
            self._repo.note(f"Earlier moves and deletions were not checked: {error}")
            return Removals.at_once(())

    @cached_property
    def timeline(self) -> "Timeline | None":
        """The earlier versions of all files, or None without a commit."""
        from trueup.repo.timeline import Timeline

        if not self._walk:
            return None
        tree = self._tree
        pending = self._change or Change(tree)
        if isinstance(tree, WorkTree) and tree.edited:  # A full check's change lacks these.
            pending = replace(pending, modified=pending.modified.union(tree.edited))
        key, note = self._repo.history_key, self._repo.note
        return Timeline(self._walk, tree, pending, key, note)

    def _layers(self, recent_only: bool) -> Iterator[Removals]:
        yield self._recent
        if not recent_only:
            yield self._earlier

    def find_removal(self, *candidates: str, recent_only: bool = False) -> Removal | None:
        """The end of the first candidate that once existed. `recent_only` spares the walk."""
        for layer in self._layers(recent_only):
            for path in candidates:
                if path and (removal := self._removal(path, layer)):
                    return removal
        return None

    # The released name.
    fate_of = find_removal

    def ending_in(self, tail: str, *, recent_only: bool = False) -> list[str]:
        """Removed files and folders whose last segments are `tail`."""
        found = (path for layer in self._layers(recent_only) for path in layer.ending_in(tail))
        return [path for path in dict.fromkeys(found) if not self._tree.exists(path)]

    def removed_under(self, folder: str, *, recent_only: bool = False) -> list[str]:
        found = (path for layer in self._layers(recent_only) for path in layer.under(folder))
        return [path for path in dict.fromkeys(found) if not self._tree.exists(path)]

    def removed_where(self, test: Callable[[str], bool], *, recent_only: bool = False) -> list[str]:
        """The removed files whose paths pass a test."""
        layers = self._layers(recent_only)
        found = (path for layer in layers for path in sorted(filter(test, layer.files)))
        return [path for path in dict.fromkeys(found) if not self._tree.exists(path)]

    def text_before(self, fate: Removal, path: str) -> Source | None:
        """The file at `path` as it was while `fate.path` still existed."""
        if self._change and self._recent.commit_of(fate.path) is not None:
            return self._change.base.try_read(self._change.old_path(path))
        found = self.read_at(f"{fate.commit}^", path)
        if not found:
            change = self._change_in(fate.commit)
            found = self.read_at(f"{fate.commit}^", change.old_path(path)) if change else None
        return found

    def state_before(self, removal: Removal) -> Snapshot | None:
        """All files as they were just before a path or a name was removed."""
        if not removal.commit or self._recent.commit_of(removal.path) is not None:
            return self._base
        return self.at(f"{removal.commit}^")

    def versions(self, path: str, limit: int = 50) -> Iterator[tuple[str, Source]]:
        """Committed versions of a file, newest first, each with the commit that made it."""
        for commit in self.commits_touching(path, limit=limit):
            if source := self.read_at(commit, path):
                yield commit, source

    def commits_touching(self, *paths: str, limit: int = 50) -> list[str]:
        git = self._repo.git
        if not git or not self._tip:
            return []
        key = "\0".join((self._repo.history_key, self._tip, str(limit), *paths))
        commits: list[str] | None = cache.load("commits", key)
        if commits is None:
            literal = [f":(literal){path}" for path in paths]
            listed = git.attempt("rev-list", f"--max-count={limit}", self._tip, "--", *literal)
            commits = (listed or "").split()
            if listed is not None:
                cache.store("commits", key, commits)
        return commits

    def snapshots(self, place: str, limit: int) -> Iterator[tuple[str, Snapshot]]:
        """The states of a file or a folder, newest first, each with the commit that ended it.

        They are the tree, the base of a change, and then up to `limit` commits.
        """
        yield PENDING, self._tree
        if self._base:
            yield PENDING, self._base
        if not limit:
            return
        ended_by = PENDING
        for commit in self.commits_touching(place, limit=limit):
            if snapshot := self.at(commit):
                yield ended_by, snapshot
            ended_by = commit

    @cached_property
    def _base(self) -> Snapshot | None:
        return BaseSnapshot(self._change) if self._change else None

    def at(self, commit: str) -> CommitSnapshot | None:
        if not (git := self._repo.git):
            return None
        return self._commits.setdefault(commit, CommitSnapshot(git, commit, self._read))

    def read_at(self, commit: str, path: str) -> Source | None:
        snapshot = self.at(commit)
        return snapshot.try_read(path) if snapshot else None

    def _pending_commit(self, path: str) -> str:
        """The commit inside an audited range that removed `path`, if it is committed at all."""
        git, head = self._repo.git, getattr(self._tree, "commit", self._repo.head)
        if not git or not self._tip or head == self._tip:
            return PENDING
        if git.object_size(f"{head}:{path}") is not None:
            return PENDING
        found = git.attempt("rev-list", "-1", f"{self._tip}..{head}", "--", f":(literal){path}")
        return found or PENDING

    def _removal(self, path: str, layer: Removals) -> Removal | None:
        if (commit := layer.commit_of(path)) is None:
            return self._removal_of_submodule(path, layer)
        if self._tree.exists(path):
            return None
        if path not in self._removals:
            successor, is_sure = self._chain_end(path, commit, layer)
            when = commit or self._pending_commit(path)
            self._removals[path] = Removal(path, when, successor, may_have_moved=not is_sure)
        return self._removals[path]

    def _removal_of_submodule(self, path: str, layer: Removals) -> Removal | None:
        """Git lists a submodule as one entry, and whatever lay in it went along."""
        outer = layer.file_around(path.rpartition("/")[0])
        if not outer or not (removal := self._removal(outer, layer)):
            return None
        if self._tree.entries.get(removal.successor or "", "").startswith(SUBMODULE):
            return Removal(path, removal.commit, f"{removal.successor}{path[len(outer) :]}")
        was_there = self._change and layer is self._recent and self._change.base.exists(path)
        return Removal(path, removal.commit) if was_there and not removal.successor else None

    def _chain_end(self, path: str, commit: str, layer: Removals) -> tuple[str | None, bool]:
        """Where a path is now, and whether git could follow each step."""
        for _ in range(MAX_RENAME_HOPS):
            together = [inner for inner in layer.under(path) if layer.commit_of(inner) == commit]
            step, is_sure = self._step(path, together, commit)
            if not step or self._tree.exists(step):
                return step, is_sure
            for later in self._layers(recent_only=commit == PENDING):
                if (next_commit := later.commit_of(step)) is not None:
                    path, commit, layer = step, next_commit, later
                    break
            else:
                break
        return None, True

    def _step(self, path: str, files: list[str], commit: str) -> tuple[str | None, bool]:
        """Where one commit moved a file, or a folder with these files."""
        is_sure = False
        if change := self._change_in(commit):
            step = change.renamed.get(path) or _folder_successor(path, files, change.renamed)
            if not step:
                sample = files[:_SAMPLE_OF_FOLDER]
                moves, is_sure = change.search_for_moves(sample or [path])
                step = moves.get(path) or _folder_successor(path, sample, moves)
            if step or is_sure:
                return step, True
        self._repo.note(
            f"Git could not tell whether `{path}` was renamed {in_commit(commit)}: "
            "this clone may lack the files' content, or too many files changed at once."
        )
        return None, False

    def _change_in(self, commit: str) -> Change | None:
        """At least a commit's renames, or None if git failed."""
        git = self._repo.git
        if commit == PENDING or not git:
            return self._change
        if commit not in self._changes:
            key, change = f"{self._repo.history_key}\0{commit}", None
            if (renamed := cache.load("renames", key)) is not None:
                change = Change(self._tree, renamed=renamed)
            else:
                with suppress(GitError):
                    diff = Diff(git, ("diff-tree", f"{commit}^", commit))
                    change = read_change(diff, self._tree, None)
                    if not change.unfinished:
                        cache.store("renames", key, change.renamed)
            self._changes[commit] = change
        return self._changes[commit]


def _folder_successor(folder: str, files: list[str], renames: Mapping[str, str]) -> str | None:
    """The folder that took most of `files`, with their places in it unchanged."""
    votes: Counter[str] = Counter()
    for old in files:
        inner = old[len(folder) :]
        if (new := renames.get(old)) and new.endswith(inner):
            votes[new.removesuffix(inner)] += 1
    moved = sum(old in renames for old in files)
    for successor, count in votes.most_common(1):
        # Files that were rewritten on the way look deleted, so they weigh less than dissent.
        keeps_name = successor.rpartition("/")[2] == folder.rpartition("/")[2]
        if count * 2 > moved and count * (3 if keeps_name or count > 1 else 1) >= len(files):
            return successor
    return None
