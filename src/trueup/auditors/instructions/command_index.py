"""The commands that a tree defines, and what became of those that it once did."""

import posixpath
from functools import cache, partial

from trueup.auditors.contract import Context
from trueup.facts.foreign import is_foreign
from trueup.facts.scripts import PACKAGE, Reader, ScriptFormat, Scripts
from trueup.repo.history import PENDING, Removal
from trueup.repo.names import Definitions, NameHistory
from trueup.repo.snapshots import Snapshot
from trueup.repo.tree import ancestors, join


class CommandIndex:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._parse = cache(_parse)
        self._paths = cache(self._list)
        self._text_before = cache(lambda removal: partial(context.history.text_before, removal))

    def _list(self, runner: ScriptFormat) -> list[str]:
        found = (path for name in runner.files for path in self._context.tree.named(name))
        return [path for path in found if not is_foreign(path)]

    def nearest(self, runner: ScriptFormat, folder: str) -> str | None:
        """The manifest that a command run in `folder` would use."""
        places = (join(each, name) for each in ancestors(f"{folder}/.") for name in runner.files)
        return next(filter(self._context.tree.is_file, places), None)

    def scripts(self, runner: ScriptFormat, path: str) -> Scripts:
        if not self._context.tree.is_file(path):
            return Scripts()
        found = self._parse(runner, path, self._context.tree.try_read)
        found = found or Scripts(error="it can't be read")
        if found.error:
            self._context.note(f"Commands were not checked against {path}: {found.error}")
        return found

    def defined_elsewhere(self, runner: ScriptFormat, name: str, besides: str) -> bool:
        others = (path for path in self._paths(runner) if path != besides)
        return any(self.scripts(runner, path).may_define(name) for path in others)

    def package_path(self, package: str) -> str | None:
        """The manifest of a workspace package, named in full, by folder or without its scope."""
        ranked = ((_fit(package, p, self.scripts(PACKAGE, p)), p) for p in self._paths(PACKAGE))
        return min(((rank, path) for rank, path in ranked if rank), default=(0, None))[1]

    def package_removal(self, package: str) -> Removal | None:
        """How the audited change renamed or removed a workspace package."""
        if not (change := self._context.change):
            return None
        for path in sorted(change.modified | change.removed):
            is_package = posixpath.basename(path) in PACKAGE.files
            before = self._parse(PACKAGE, path, change.base.try_read) if is_package else None
            # A folder that moved is a stale path.
            if before and _fit(package, "", before):
                now = self.scripts(PACKAGE, change.new_path(path))
                return Removal(path, PENDING, now.name or None)
        return None

    def before(self, runner: ScriptFormat, removal: Removal) -> Scripts:
        """A manifest as it was before it lost a name, moved or was deleted."""
        read = removal.before.try_read if removal.before else self._text_before(removal)
        return self._parse(runner, removal.path, read) or Scripts()

    def removal(self, runner: ScriptFormat, path: str, name: str, recent: bool) -> Removal | None:
        """When the manifest at `path` stopped defining `name`. `recent` asks the change alone."""
        now, context = self.scripts(runner, path), self._context

        def define(state: Snapshot) -> Definitions | None:
            found = now if state is context.tree else self._parse(runner, path, state.try_read)
            return found.commands if found else None

        removal = NameHistory(context.history, path, define).find_removal(name, recent_only=recent)
        # It may have moved into something new that can't be read, such as an include.
        is_hidden = removal and now.patterns != self.before(runner, removal).patterns
        return None if is_hidden and now.may_define(name) else removal


def _parse(runner: ScriptFormat, path: str, read: Reader) -> Scripts | None:
    source = read(path)
    return runner.read(source, read) if source else None


def _fit(package: str, path: str, scripts: Scripts) -> int:
    """1 for the best way in which `package` can name a manifest, and 0 if it doesn't."""
    spellings = (scripts.name, posixpath.dirname(path), scripts.name.rpartition("/")[2])
    wanted = package.removeprefix("./")
    return spellings.index(wanted) + 1 if wanted and wanted in spellings else 0
