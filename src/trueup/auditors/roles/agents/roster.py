"""The agents that are loaded together, and what became of a name that none of them has."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from trueup.auditors.contract import Context
from trueup.auditors.roles.agents.files import AgentFile
from trueup.auditors.roles.places import CLAUDE_AGENTS, COPILOT_AGENTS, agent_folder
from trueup.repo.tree import ancestors, join
from trueup.repo.versions import versions_under

# The clients' own agents, in lower case. A repository's may differ from one by case alone.
_BUILT_IN = frozenset({"*", "agent", "ask", "edit", "plan", "explore", "general-purpose"})


@dataclass(frozen=True)
class Loss:
    """Why a name no longer leads to one of this repository's agents."""

    cause: str
    successor: str | None = None


def folders_seen_from(folder: str) -> list[str]:
    """A folder of agents, and those further up whose agents it can name as well."""
    # VS Code loads Claude Code's agents too.
    kinds = [CLAUDE_AGENTS] if folder.endswith(CLAUDE_AGENTS) else [COPILOT_AGENTS, CLAUDE_AGENTS]
    return list(dict.fromkeys([folder, *(join(up, k) for up in ancestors(folder) for k in kinds)]))


class Roster:
    def __init__(self, context: Context, folder: str, paths: Mapping[str, Sequence[str]]) -> None:
        """`paths` has the files of every folder of agents."""
        self.context = context
        self._paths = paths
        self.folder = folder
        self.files = self._read(folder)

    def _read(self, folder: str) -> list[AgentFile]:
        sources = map(self.context.tree.try_read, self._paths.get(folder, ()))
        return [AgentFile(source) for source in sources if source]

    @cached_property
    def _visible(self) -> list[AgentFile]:
        further = folders_seen_from(self.folder)[1:]
        return [*self.files, *(file for folder in further for file in self._read(folder))]

    @cached_property
    def _by_name(self) -> dict[str, AgentFile]:
        return {file.name: file for file in self._visible[::-1] if file.name}

    @cached_property
    def _by_stem(self) -> dict[str, AgentFile]:
        """Copilot's command line and cloud agent go by the file's name."""
        return {file.stem: file for file in self._visible[::-1] if not file.is_claude}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {key.lower(): file.name for key, file in (self._by_stem | self._by_name).items()}

    def find(self, name: str) -> AgentFile | None:
        return self._by_name.get(name) or self._by_stem.get(name)

    def loss_of(self, name: str) -> Loss | None:
        """None if the name leads to an agent, or may lead to one outside the repository."""
        if name in self._by_name or name.lower() in _BUILT_IN:
            return None
        old, ended_by = self._past.get(name, (None, ""))
        if namesake := self._by_stem.get(name):
            was_its_name = old and old.declared_name == name and old.path == namesake.path
            return _renamed(namesake.name, ended_by) if was_its_name else None
        if old:
            return self._fate(old, ended_by)
        spelling = self._spellings.get(name.lower())
        return Loss(f"differs in letter case: use `{spelling}`", spelling) if spelling else None

    @cached_property
    def _past(self) -> dict[str, tuple[AgentFile, str]]:
        """For each name, the last file that had it, and the commit that ended that version."""
        context = self.context
        found: dict[str, tuple[AgentFile, str]] = {}
        folders = [f for f in folders_seen_from(self.folder) if f in self._paths and f != "."]
        for folder in folders:
            for version in versions_under(context.repo, context.history, folder):
                if agent_folder(version.source.path) != folder:
                    continue
                file = AgentFile(version.source)
                for name in filter(None, [file.name, "" if file.is_claude else file.stem]):
                    known = found.get(name)
                    if not known or (known[0].name != name and file.name == name):
                        found[name] = file, version.ended_by
        return found

    def _fate(self, old: AgentFile, ended_by: str) -> Loss | None:
        tree = self.context.tree
        fate = self.context.history.find_removal(old.path)
        path = fate.successor if fate else old.path
        if path and tree.exists(path) and not tree.try_read(path):
            return None
        heirs = [file for file in self._visible if file.path == path]
        # Git can't follow a short file whose name changes too.
        heirs = heirs or [file for file in self._visible if old.body and file.body == old.body]
        commit = fate.commit if fate else ended_by
        if len(heirs) == 1 and heirs[0].name:
            return _renamed(heirs[0].name, commit)
        if not fate:
            return Loss(f"is no longer the name in `{posixpath.basename(old.path)}`")
        return Loss(fate.describe(old.path).replace(f"`{old.path}` ", "", 1))


def _renamed(name: str, commit: str) -> Loss:
    when = f"in {commit[:7]}" if commit else "in this change"
    return Loss(f"was renamed to `{name}` {when}", name)
