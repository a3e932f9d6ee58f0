"""Opening a repository, and choosing what in it to audit."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from trueup.model import TrueupError, nearest
from trueup.repo.change import Change, Diff, read_change
from trueup.repo.folder import FolderTree, MemoryTree
from trueup.repo.git import EMPTY_BLOBS, Git, GitError, detached_environment
from trueup.repo.git_trees import CommitTree, IndexTree, WorkTree
from trueup.repo.history import History
from trueup.repo.moved_tree import MovedTree
from trueup.repo.tree import Tree


@dataclass(frozen=True)
class Target:
    """A tree to audit. With `changes`, one a parent, only what is new to all of them counts."""

    repo: Repository
    tree: Tree
    history: History
    description: str
    changes: tuple[Change, ...] = ()
    # A change was meant, but it has no base to tell it from old debt. So nothing may fail.
    is_blind: bool = False

    @property
    def change(self) -> Change | None:
        return self.changes[0] if self.changes else None


class Repository:
    """A git repository, or a plain folder, in which case `git` is None."""

    def __init__(self, root: str, git: Git | None = None, git_dirs: tuple[str, ...] = ()) -> None:
        self.root = root
        self.git = git
        self.notes: list[str] = []
        # The first is this work tree's own, and the second is shared by all of them.
        self.git_dir, self._common_dir = git_dirs or ("", "")

    @classmethod
    def open(cls, folder: str = ".", *, foreign: bool = False) -> Repository:
        """Find the repository around `folder`. A `foreign` one ignores a hook's git variables."""
        if not os.path.isdir(folder):
            raise TrueupError(f"{folder} is not a folder; name the folder of a repository")
        folder = os.path.realpath(folder)
        environment = detached_environment() if foreign else dict(os.environ)
        probe = Git(folder, environment)
        try:
            places = "--show-toplevel", "--git-dir", "--git-common-dir"
            answer = probe.run(
                "rev-parse", *places, "--verify", "-q", "HEAD^{commit}", accept=(0, 1)
            )
        except GitError as error:
            no_repository = "not a git repository" in str(error) or "not installed" in str(error)
            if no_repository and not os.path.lexists(os.path.join(folder, ".git")):
                return cls(folder)
            raise
        lines = answer.splitlines()
        root, *git_dirs = (os.path.realpath(os.path.join(folder, p)) for p in lines[:3])
        if root != folder and probe.attempt("check-ignore", folder):
            return cls(folder)  # The repository around it doesn't list its files.
        repo = cls(root, Git(root, environment), tuple(git_dirs))
        if lines[3:]:  # Asking for it in the same call spares every commit a process.
            repo.head = lines[3]
        return repo

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def close(self) -> None:
        if self.git:
            self.git.close()

    @cached_property
    def head(self) -> str | None:
        return self.find_commit("HEAD")

    @cached_property
    def origin_url(self) -> str:
        return (self.git and self.git.attempt("config", "--get", "remote.origin.url")) or ""

    @property
    def is_shallow(self) -> bool:
        return bool(self._read_git_file(self._common_dir, "shallow"))

    @property
    def history_key(self) -> str:
        """Identifies this clone's history in the cache. Deepening the clone changes it."""
        edits = (self._read_git_file(self._common_dir, name) for name in ("shallow", "info/grafts"))
        return "\0".join((self._common_dir, *edits, self._replacements))

    @cached_property
    def _replacements(self) -> str:
        """`git replace` can give a commit other parents."""
        return (self.git and self.git.attempt("rev-parse", "--glob=refs/replace/*")) or ""

    @property
    def hooks_path(self) -> str | None:
        """The user's `core.hooksPath`. The last value is trueup's own, which turns hooks off."""
        listed = self.git and self.git.attempt("config", "--path", "--get-all", "core.hooksPath")
        values = (listed or "").splitlines()[:-1]
        return os.path.join(self.root, values[-1]) if values else None

    def relative(self, path: str) -> str | None:
        """A path on disk as the trees spell it, or None if it lies outside."""
        folder, name = os.path.split(os.path.abspath(path))
        for full in (os.path.join(os.path.realpath(folder), name), os.path.realpath(path)):
            if full == self.root or full.startswith(os.path.join(self.root, "")):
                return full[len(self.root) :].replace(os.sep, "/").strip("/")
        return None

    def find_commit(self, ref: str) -> str | None:
        arguments = ("--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return self.git.attempt("rev-parse", *arguments) if self.git else None

    def commit(self, ref: str) -> str:
        git = self._need_git(f"`{ref}`")
        if found := self.find_commit(ref):
            return found
        names = git.run("for-each-ref", "--format=%(refname:short)").split()
        hint = nearest(ref, [*names, "HEAD"] if self.head else names)
        shallow = " in this shallow clone (fetch it first)" if self.is_shallow else ""
        raise TrueupError(f"`{ref}` names no commit{shallow}{hint}")

    def target(self, *, base: str | None = None, staged: bool = False) -> Target:
        """The staged changes, the changes since `base`, or else everything."""
        if staged and base is not None:
            raise TrueupError("`staged` and `base` name two different changes; give one of them")
        if staged:
            return self.staged()
        return self.whole() if base is None else self.since(base)

    def whole(self) -> Target:
        """The working tree, with all its findings."""
        git = self.git
        tree = WorkTree(git) if git else FolderTree(self.root, self.notes)
        if not git:
            self.note("This folder is not in a git repository, so moves and deletions are unknown.")
        elif not self.head:
            self.note("There is no commit yet, so moves and deletions are unknown.")

        def uncommitted() -> Change | None:
            if not self.head or not isinstance(tree, WorkTree):
                return None
            # Only removals matter here, and the index knows them all unless a file is missing.
            return self._working_change(tree, self.head, cached=not tree.lacks_tracked_files)

        return Target(
            self, tree, History(self, tree, self.head, uncommitted), "the whole repository"
        )

    def staged(self) -> Target:
        git = self._need_git("--staged")
        tree = IndexTree(git)
        merging = self._merge_heads()
        parents = [self.head, *merging] if self.head else [None]
        changes = [self._staged_change(tree, parent) for parent in parents]
        # `git add -N` lists a file as empty, and no commit will hold it.
        if empty := [p for p in changes[0].touched if tree.entries[p][7:].startswith(EMPTY_BLOBS)]:
            changes = [self._staged_change(tree, p, "--ita-invisible-in-index") for p in parents]
            tree.leave_out(set(empty) - changes[0].touched)
        if merging and git.run("ls-files", "--unmerged"):
            self.note("Files with unresolved conflicts were read as the incoming branch has them.")
        return self._target(tree, "the staged changes", changes)

    def since(self, ref: str, listed: Tree | None = None) -> Target:
        """The working tree against the merge base of `ref` and HEAD. It may be `listed` already."""
        tree = listed if isinstance(listed, WorkTree) else WorkTree(self._need_git("--base"))
        head = self.head or self.commit("HEAD")
        base = head if ref == "HEAD" else self.merge_base(self.commit(ref), head)
        if tree is not listed:
            tree.prefetch()
        bases = [base, *self._merge_heads()]
        changes = [self._working_change(tree, commit) for commit in bases]
        return self._target(tree, f"the changes since {base[:7]}", changes)

    def between(self, base: str, head: str, other_bases: Sequence[str] = ()) -> Target:
        """What one commit has that its bases don't. All are full commit ids."""
        git = self._need_git("a range of commits")
        changes = [
            read_change(Diff(git, ("diff-tree", each, head)), CommitTree(git, each), each)
            for each in dict.fromkeys([base, *other_bases])
        ]
        description = f"the changes from {base[:7]} to {head[:7]}"
        return self._target(CommitTree(git, head), description, changes)

    def pushed(self, old_tip: str | None, head: str, remote: str) -> Target:
        """What a push brings that neither the branch's old tip nor any other of the remote has."""
        git = self._need_git("a push")
        known = [*filter(None, [old_tip]), f"--remotes={remote}"]
        listed = git.run("rev-list", "--boundary", head, "--not", *known, "--").split()
        edges = [each[1:] for each in listed if each.startswith("-")] if listed else [head]
        if len(edges) > 1:
            edges = git.run("merge-base", "--independent", *edges).split()
        if bases := [*edges, *filter(None, [old_tip])]:
            return self.between(bases[0], head, bases[1:])
        self.note(f"`{remote}` has none of this history yet, so no finding stops the push.")
        return replace(self.at(head), is_blind=True)

    def after_moving(self, tree: Tree, moves: Mapping[str, str]) -> Target:
        """What moving some files and folders of a tree would introduce."""
        moved = MovedTree(tree, moves)
        return self._target(moved, "a rename", [Change(tree, self.head, renamed=moved.renamed)])

    def at(self, commit: str) -> Target:
        """A commit, with all its findings."""
        tree = CommitTree(self._need_git("a commit"), commit)
        return Target(self, tree, History(self, tree, commit, lambda: None), f"all of {commit[:7]}")

    def merge_base(self, base: str, head: str) -> str:
        if found := self._need_git("a merge base").attempt("merge-base", base, head):
            return found
        if not self.is_shallow:
            raise TrueupError(f"{base[:7]} and {head[:7]} share no history; name another base")
        self.note(
            f"This shallow clone lacks the merge base, so the comparison is with {base[:7]} itself."
        )
        return base

    def _target(self, tree: Tree, description: str, changes: list[Change]) -> Target:
        history = History(self, tree, changes[0].base_commit, lambda: changes[0])
        return Target(self, tree, history, description, tuple(changes))

    def _staged_change(self, tree: IndexTree, parent: str | None, *options: str) -> Change:
        git = tree.git
        against = parent or git.run("hash-object", "-t", "tree", "--stdin").strip()
        base = CommitTree(git, parent) if parent else MemoryTree({})
        return read_change(Diff(git, ("diff-index", "--cached", *options, against)), base, parent)

    def _working_change(self, tree: WorkTree, commit: str, cached: bool = False) -> Change:
        git, base = tree.git, CommitTree(tree.git, commit)
        change = read_change(
            Diff(git, ("diff-index", *["--cached"] * cached, commit)), base, commit
        )
        if not (change.deleted and tree.untracked):
            return replace(change, added=change.added.union(tree.untracked))
        # After a plain `mv`, git has to be shown the new file to see the rename.
        with tree.index_with_untracked(self.index_file, commit) as variables:
            return read_change(Diff(git, ("diff-index", commit), variables), base, commit)

    @property
    def index_file(self) -> str:
        named = self.git.environment.get("GIT_INDEX_FILE") if self.git else None
        return os.path.join(self.root, named or os.path.join(self.git_dir, "index"))

    def _merge_heads(self) -> list[str]:
        """The other sides of the merge that is being committed."""
        if heads := self._read_git_file(self.git_dir, "MERGE_HEAD").split():
            return heads
        # A merge without conflicts runs its hook before it writes that file, but sets variables.
        names = self.git.environment if self.git else ()
        heads = [name.removeprefix("GITHEAD_") for name in names if name.startswith("GITHEAD_")]
        squashed = re.findall(r"(?m)^commit (\w+)", self._read_git_file(self.git_dir, "SQUASH_MSG"))
        return list(filter(None, map(self.find_commit, heads or squashed[:1])))

    def _need_git(self, purpose: str) -> Git:
        if not self.git:
            raise TrueupError(f"{purpose} needs a git repository, and {self.root} is not in one")
        return self.git

    def _read_git_file(self, folder: str, name: str) -> str:
        if self.git:
            with suppress(OSError), open(os.path.join(folder, name), encoding="latin-1") as file:
                return file.read()
        return ""
