"""The agents that are loaded together, and what became of a name that none of them has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain

from trueup.auditors.contract import Context
from trueup.auditors.roles.agents.files import AgentFile
from trueup.auditors.roles.inputs import agent_folder
from trueup.facts.agent_files import CLAUDE_AGENTS, COPILOT_AGENTS
from trueup.repo.history import Removal
from trueup.repo.names import Definitions, NameHistory
from trueup.repo.snapshots import Snapshot
from trueup.repo.tree import ancestors, join

_MAX_COMMITS = 300
# The clients' own agents, in lower case. A repository's may differ from one by case alone.
_BUILT_IN = frozenset({"*", "agent", "ask", "edit", "plan", "explore", "general-purpose"})


def folders_seen_from(folder: str) -> list[str]:
    """A folder of agents, and those further up whose agents it can name as well."""
    # VS Code loads Claude Code's agents too.
    kinds = [CLAUDE_AGENTS] if folder.endswith(CLAUDE_AGENTS) else [COPILOT_AGENTS, CLAUDE_AGENTS]
    return list(dict.fromkeys([folder, *(join(up, k) for up in ancestors(folder) for k in kinds)]))


class Roster:
    def __init__(self, context: Context, folder: str, paths: Mapping[str, Sequence[str]]) -> None:
        """`paths` has the files of every folder of agents."""
        self.context = context
        self.folder = folder
        self._folders = {each: paths[each] for each in folders_seen_from(folder) if each in paths}
        self.paths = paths[folder]
        # Most files are the same in many commits.
        self._file = cache(AgentFile)
        self.files = list(self._read(context.tree, self.paths))
        # The folders whose history was asked for.
        self.traced: list[str] = []

    def _read(self, snapshot: Snapshot, paths: Iterable[str]) -> Iterator[AgentFile]:
        return map(self._file, filter(None, map(snapshot.try_read, paths)))

    @cached_property
    def _visible(self) -> list[AgentFile]:
        return list(self._read(self.context.tree, chain(*self._folders.values())))

    @cached_property
    def _by_name(self) -> dict[str, AgentFile]:
        return {file.name: file for file in self._visible[::-1] if file.name}

    @cached_property
    def _by_stem(self) -> dict[str, AgentFile]:
        """Copilot's command line and cloud agent go by the file's name."""
        return {file.stem: file for file in self._visible[::-1] if not file.is_claude}

    def find(self, name: str) -> AgentFile | None:
        return self._by_name.get(name) or self._by_stem.get(name)

    def knows(self, name: str) -> bool:
        return name in self._by_name or name.lower() in _BUILT_IN

    def spelling_of(self, name: str) -> str | None:
        """The agent that a name misses by letter case alone, unless history has more to say."""
        if self.find(name) or self._last_holder(name):
            return None
        files = self._by_stem | self._by_name
        return {key.lower(): file.name for key, file in files.items()}.get(name.lower())

    def removal_of(self, name: str) -> Removal | None:
        """The end of a name, with the path of the file that had it, and the agent's new name."""
        if not (found := self._last_holder(name)):
            return None
        removal, old = found
        if namesake := self._by_stem.get(name):
            was_its_name = old.declared_name == name and old.path == namesake.path
            return replace(removal, successor=namesake.name) if was_its_name else None
        tree, moved = self.context.tree, self.context.history.find_removal(old.path)
        path = moved.successor if moved else old.path
        if path and tree.exists(path) and not tree.try_read(path):
            return None
        same = [file for file in self._visible if file.path == path]
        # Git can't follow a short file whose name changes too.
        same = same or [file for file in self._visible if old.body and file.body == old.body]
        successor = same[0].name if len(same) == 1 else None
        return Removal(old.path, (moved or removal).commit, successor or None)

    def _last_holder(self, name: str) -> tuple[Removal, AgentFile] | None:
        for folder, by_stem, history in self._histories:
            if (removal := history.find_removal(name)) and removal.before:
                return removal, self._agents_in(removal.before, folder, by_stem)[name]
        return None

    @cached_property
    def _histories(self) -> list[tuple[str, bool, NameHistory]]:
        """A name counts before a file's name, and a near folder before a far one."""
        self.traced = [folder for folder in self._folders if folder != "."]
        history = partial(NameHistory, self.context.history, limit=_MAX_COMMITS)
        return [
            (folder, by_stem, history(folder, partial(self._define, folder, by_stem)))
            for by_stem in (False, True)
            for folder in self.traced
        ]

    def _define(self, folder: str, by_stem: bool, snapshot: Snapshot) -> Definitions:
        return {name: f.path for name, f in self._agents_in(snapshot, folder, by_stem).items()}

    def _agents_in(self, snapshot: Snapshot, folder: str, by_stem: bool) -> dict[str, AgentFile]:
        paths = (path for path in snapshot.under(folder)[::-1] if agent_folder(path) == folder)
        files = self._read(snapshot, paths)
        if by_stem:
            return {file.stem: file for file in files if not file.is_claude}
        return {file.name: file for file in files if file.name}
