"""One repository among many, asked for a few files. A folder is not listed unless it has to be."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from trueup.model import Source, TrueupError, UnreadableError
from trueup.repo.folder import FolderTree, is_ignored_by, is_within, read_from_disk
from trueup.repo.git import Git
from trueup.repo.git_trees import CommitTree
from trueup.repo.history import History
from trueup.repo.repository import Repository
from trueup.repo.tree import MAX_FILE_BYTES, Tree, ancestors, join, leads_outside, peek, too_large

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# How far back the past of one file is followed.
MAX_VERSIONS = 200


class Checkout:
    """A tree, or the folder `prefix` of one. No link leads a read outside the tree."""

    def __init__(self, repo: Repository, tree: Tree, history: History, prefix: str = "") -> None:
        self._tree = tree
        self._repo = repo
        self._history = history
        self._prefix = prefix

    @staticmethod
    def of_clone(folder: str) -> Checkout:
        """The HEAD of a bare repository."""
        git = Git.of_bare(folder)
        repo, tree = Repository(folder, git, (folder, folder)), CommitTree(git, "HEAD")
        return Checkout(repo, tree, History(repo, tree, repo.head, lambda: None))

    def read(self, path: str) -> Source:
        """A link gives the file that it leads to, under that file's path: a patch goes there."""
        return self._tree.read(self._resolved(path))

    def try_read(self, path: str) -> Source | None:
        try:
            return self.read(path)
        except UnreadableError:
            return None

    def exists(self, path: str) -> bool:
        return self._tree.exists(join(self._prefix, path))

    def is_folder(self, path: str) -> bool:
        return self.exists(path) and not self._tree.is_file(join(self._prefix, path))

    def paths(self) -> Sequence[str]:
        return [path[len(self._prefix) :].lstrip("/") for path in self._tree.under(self._prefix)]

    def is_ignored(self, path: str) -> bool:
        """By the .gitignore files alone, so that a folder and a clone of it agree."""
        # Nothing brings back a file in a folder that is ignored.
        places = [path, *(f"{each}/" for each in (path, *ancestors(path)[:-1]))]
        return any(is_ignored_by(self._ignore_rules, place) for place in places)

    def versions(self, path: str) -> Iterator[tuple[str, Source]]:
        """Committed versions of a file, newest first, each with the commit that made it."""
        return self._history.versions(self._resolved(path), MAX_VERSIONS)

    def has_whole_history(self) -> bool:
        return bool(self._repo.git) and not self._repo.is_shallow

    def close(self) -> None:
        self._repo.close()

    def _resolved(self, path: str) -> str:
        full = join(self._prefix, path)
        return self._tree.resolve(full) or full

    def _ignore_rules(self, folder: str) -> GitIgnoreSpec | None:
        from pathspec import GitIgnoreSpec

        source = self.try_read(join(folder, ".gitignore"))
        try:
            return GitIgnoreSpec.from_lines(source.lines) if source else None
        except ValueError:
            return None


class FolderCheckout(Checkout):
    """A folder on disk, which need not be a git repository. Only `paths` lists it."""

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self._tree, self._prefix = FolderTree(self.root), ""

    def read(self, path: str) -> Source:
        return read_file(*self._file(path))

    def peek(self, path: str) -> bytes:
        """As `Tree.peek`."""
        try:
            return peek(read_file_bytes(*self._file(path)))
        except UnreadableError:
            return b""

    def _file(self, path: str) -> tuple[str, str]:
        """Where a path leads: on disk, and from the root."""
        real = os.path.realpath(os.path.join(self.root, path))
        if not is_within(real, self.root) or os.path.islink(real):
            raise leads_outside(path)
        return real, real[len(self.root) :].replace(os.sep, "/").lstrip("/")

    def exists(self, path: str) -> bool:
        full = os.path.join(self.root, path)
        try:
            os.lstat(full)
        except PermissionError:
            return True  # Reading it will say what is wrong.
        except (OSError, ValueError):
            return False
        return True

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(os.path.join(self.root, path))

    @cached_property
    def _past(self) -> Checkout | None:
        try:
            repo = Repository.open(self.root, foreign=True)
        except TrueupError:
            return None
        if not repo.head:
            return None
        target = repo.at(repo.head)
        return Checkout(repo, target.tree, target.history, repo.relative(self.root) or "")

    def versions(self, path: str) -> Iterator[tuple[str, Source]]:
        return self._past.versions(path) if self._past else iter(())

    def has_whole_history(self) -> bool:
        return bool(self._past and self._past.has_whole_history())

    def close(self) -> None:
        if past := self.__dict__.get("_past"):
            past.close()


def is_bare_repository(folder: str) -> bool:
    return all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))


def read_file(file: str, shown: str) -> Source:
    """A file anywhere on disk, under the name that messages give it."""
    return Source.decode(shown, read_file_bytes(file, shown))


def read_file_bytes(file: str, shown: str) -> bytes:
    folder, name = os.path.split(os.path.realpath(file))
    try:
        data = read_from_disk(folder, name, MAX_FILE_BYTES)
    except UnreadableError as error:
        raise UnreadableError(shown, error.cause[0].lower() + error.cause[1:]) from error
    if len(data) > MAX_FILE_BYTES:
        raise too_large(shown, MAX_FILE_BYTES)
    return data


def subfolders(folder: str) -> list[str]:
    """The folders directly in one, sorted, without hidden ones and links."""
    try:
        with os.scandir(folder) as children:
            return sorted(
                child.path
                for child in children
                if child.is_dir(follow_symlinks=False) and not child.name.startswith(".")
            )
    except OSError:
        return []
