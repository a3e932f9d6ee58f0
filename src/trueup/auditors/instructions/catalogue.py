"""The commands that a tree defines, and what became of those that it once did."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from trueup.auditors.contract import Context
from trueup.auditors.instructions import kinds
from trueup.auditors.instructions.invocations import Runner
from trueup.auditors.instructions.manifests import Manifest, Reader
from trueup.repo.tree import Tree, ancestors, join

MAX_VERSIONS = 100


@dataclass(frozen=True)
class Loss:
    manifest: str
    # Empty for the audited change, or for one that is not committed yet.
    commit: str
    successor: str | None


class Catalogue:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._read: dict[tuple[str, str], Manifest | None] = {}
        self._paths: dict[Runner, list[str]] = {}

    def paths(self, runner: Runner) -> list[str]:
        if runner not in self._paths:
            found = (path for name in runner.files for path in self._context.tree.named(name))
            self._paths[runner] = [path for path in found if not kinds.NOT_OURS.search(path)]
        return self._paths[runner]

    def nearest(self, runner: Runner, folder: str, tree: Tree | None = None) -> str | None:
        """The manifest that a command run in `folder` would use."""
        places = (join(each, name) for each in ancestors(f"{folder}/.") for name in runner.files)
        return next(filter((tree or self._context.tree).is_file, places), None)

    def manifest(self, runner: Runner, path: str) -> Manifest:
        found = self._version(runner, path, "now", self._context.tree.try_read)
        if found is None or found.error:
            cause = found.error if found else "it can't be read"
            self._context.note(f"Commands were not checked against {path}: {cause}")
        return found or Manifest(error="unreadable")

    def defined_anywhere(self, runner: Runner, name: str) -> bool:
        return any(self.manifest(runner, path).may_define(name) for path in self.paths(runner))

    def package_path(self, runner: Runner, package: str) -> str | None:
        """The manifest of a workspace package, named in full, without its scope or by folder."""
        wanted = package.removeprefix("./")
        for path in self.paths(runner):
            name = self.manifest(runner, path).name
            if wanted in (name, name.rpartition("/")[2], posixpath.dirname(path)):
                return path
        return None

    def loss(self, runner: Runner, path: str, name: str, *, recent_only: bool) -> Loss | None:
        """When the manifest at `path` stopped defining `name`, if it ever did define it."""
        later, commit = (
            self.manifest(runner, path) if self._context.tree.is_file(path) else Manifest(),
            "",
        )
        current = later
        for earlier_commit, earlier in self._versions(runner, path, recent_only):
            if name in earlier.commands:
                body = earlier.commands[name]
                new = [
                    n for n, b in later.commands.items() if b == body and n not in earlier.commands
                ]
                renamed = bool(body) and len(new) == 1 and new[0] in current.commands
                return Loss(path, commit, new[0] if renamed else None)
            later, commit = earlier, earlier_commit
        return None

    def _versions(
        self, runner: Runner, path: str, recent_only: bool
    ) -> Iterator[tuple[str, Manifest]]:
        change, history = self._context.change, self._context.history
        commits = [] if recent_only else history.commits_touching(path, limit=MAX_VERSIONS)
        if change and (
            base := self._version(runner, change.old_path(path), "base", change.base.try_read)
        ):
            yield commits[0] if commits else "", base
        for commit in commits:
            if found := self._version(runner, path, commit, partial(history.read_at, commit)):
                yield commit, found

    def _version(self, runner: Runner, path: str, label: str, read: Reader) -> Manifest | None:
        if (label, path) not in self._read:
            source = read(path)
            self._read[label, path] = runner.read(source, read) if source else None
        return self._read[label, path]
