"""The commands that a tree defines, and what became of those that it once did."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from trueup.auditors.contract import Context
from trueup.auditors.instructions.invocations import PACKAGE, Runner
from trueup.facts.foreign import is_foreign
from trueup.facts.scripts import Reader, Scripts
from trueup.repo.history import Removal
from trueup.repo.tree import ancestors, join

MAX_VERSIONS = 100


@dataclass(frozen=True)
class Loss:
    manifest: str
    # Empty for the audited change, or for one that is not committed yet.
    commit: str
    successor: str | None
    # Its body only started the program of the same name.
    was_alias: bool = False


class Catalogue:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._read: dict[tuple[str, str], Scripts | None] = {}
        self._paths: dict[Runner, list[str]] = {}

    def paths(self, runner: Runner) -> list[str]:
        if runner not in self._paths:
            found = (path for name in runner.files for path in self._context.tree.named(name))
            self._paths[runner] = [path for path in found if not is_foreign(path)]
        return self._paths[runner]

    def nearest(self, runner: Runner, folder: str) -> str | None:
        """The manifest that a command run in `folder` would use."""
        places = (join(each, name) for each in ancestors(f"{folder}/.") for name in runner.files)
        return next(filter(self._context.tree.is_file, places), None)

    def manifest(self, runner: Runner, path: str) -> Scripts:
        found = self._version(runner, path, "now", self._context.tree.try_read)
        if found is None or found.error:
            cause = found.error if found else "it can't be read"
            self._context.note(f"Commands were not checked against {path}: {cause}")
        return found or Scripts(error="unreadable")

    def defined_elsewhere(self, runner: Runner, name: str, besides: str) -> bool:
        others = (path for path in self.paths(runner) if path != besides)
        return any(self.manifest(runner, path).may_define(name) for path in others)

    def package_path(self, package: str) -> str | None:
        """The manifest of a workspace package, named in full, by folder or without its scope."""
        paths = self.paths(PACKAGE)
        ranked = ((_fit(package, path, self.manifest(PACKAGE, path)), path) for path in paths)
        return min(((rank, path) for rank, path in ranked if rank), default=(0, None))[1]

    def package_loss(self, package: str) -> Loss | None:
        """How the audited change renamed or removed a workspace package."""
        change = self._context.change
        for path in sorted(change.modified | change.removed) if change else ():
            if change and posixpath.basename(path) in PACKAGE.files:
                before = self._version(PACKAGE, path, "base", change.base.try_read)
                # A folder that moved is a stale path.
                if before and _fit(package, "", before):
                    now = self._current(PACKAGE, change.new_path(path)).name
                    return Loss(path, "", now or None)
        return None

    def before(self, runner: Runner, fate: Removal) -> Scripts | None:
        """A manifest as it was before it moved or was deleted."""
        read = partial(self._context.history.text_before, fate)
        return self._version(runner, fate.path, f"before {fate.commit}", read)

    def loss(self, runner: Runner, path: str, name: str, *, recent_only: bool) -> Loss | None:
        """When the manifest at `path` stopped defining `name`, if it ever did define it."""
        versions, commit = [self._current(runner, path)], ""
        for earlier_commit, earlier in self._versions(runner, path, recent_only):
            if name in earlier.commands:
                # It may have moved into something new that can't be read, such as an include.
                if versions[0].may_define(name) and versions[0].patterns != earlier.patterns:
                    return None
                is_alias = earlier.commands[name].split()[:1] == [name]
                return Loss(path, commit, _renamed(name, [earlier, *reversed(versions)]), is_alias)
            versions.append(earlier)
            commit = earlier_commit
        return None

    def _current(self, runner: Runner, path: str) -> Scripts:
        return self.manifest(runner, path) if self._context.tree.is_file(path) else Scripts()

    def _versions(
        self, runner: Runner, path: str, recent_only: bool
    ) -> Iterator[tuple[str, Scripts]]:
        change, history = self._context.change, self._context.history
        commits = [] if recent_only else history.commits_touching(path, limit=MAX_VERSIONS)
        if change and (
            base := self._version(runner, change.old_path(path), "base", change.base.try_read)
        ):
            yield commits[0] if commits else "", base
        for commit in commits:
            if found := self._version(runner, path, commit, partial(history.read_at, commit)):
                yield commit, found

    def _version(self, runner: Runner, path: str, label: str, read: Reader) -> Scripts | None:
        if (label, path) not in self._read:
            source = read(path)
            self._read[label, path] = runner.read(source, read) if source else None
        return self._read[label, path]


def _fit(package: str, path: str, manifest: Scripts) -> int:
    """1 for the best way in which `package` can name a manifest, and 0 if it doesn't."""
    spellings = (manifest.name, posixpath.dirname(path), manifest.name.rpartition("/")[2])
    wanted = package.removeprefix("./")
    return spellings.index(wanted) + 1 if wanted and wanted in spellings else 0


def _renamed(name: str, versions: list[Scripts]) -> str | None:
    """Follow a command through versions, oldest first. Its heir is a new name with its body."""
    for earlier, later in pairwise(versions):
        if name not in later.commands:
            body = earlier.commands[name]
            heirs = [
                n for n, b in later.commands.items() if b == body and n not in earlier.commands
            ]
            if not body or len(heirs) != 1:
                return None
            name = heirs[0]
    return name
