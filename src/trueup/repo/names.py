"""What became of a name that a file or a folder once defined: a task, an anchor, an agent."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

from trueup.repo.history import History, Removal
from trueup.repo.snapshots import Snapshot

# Each name, with what it stands for: a script's command, a heading's text, an agent's prompt.
Definitions = Mapping[str, str]
# Given a name, and the definitions before and after the step that ended it, its new name.
FindSuccessor = Callable[[str, Definitions, Definitions], str | None]


def same_definition(name: str, before: Definitions, after: Definitions) -> str | None:
    """The one new name that stands for what the old one did."""
    found = [new for new, text in after.items() if text == before[name] and new not in before]
    return found[0] if before[name] and len(found) == 1 else None


class NameHistory:
    """The past of the names in one place, which is read no further back than a question needs.

    A kind of name supplies `define`. It reads the place in a snapshot, and gives None if it can't.
    """

    def __init__(
        self,
        history: History,
        place: str,
        define: Callable[[Snapshot], Definitions | None],
        find_successor: FindSuccessor = same_definition,
        limit: int = 100,
    ) -> None:
        self._history = history
        self._place = place
        self._define = define
        self._find_successor = find_successor
        self._limit = limit
        self._defined: dict[Snapshot, Definitions | None] = {}

    def find_removal(self, name: str, *, recent_only: bool = False) -> Removal | None:
        """None if the name is still there, or never was. `recent_only` asks the change alone."""
        later: list[Definitions] = []
        for ended_by, snapshot, defined in self._states(recent_only):
            if name in defined:
                if not later:
                    return None
                successor = self._follow(name, [defined, *reversed(later)])
                return Removal(self._place, ended_by, successor, snapshot)
            later.append(defined)
        return None

    def _states(self, recent_only: bool) -> Iterator[tuple[str, Snapshot, Definitions]]:
        snapshots = self._history.snapshots(self._place, 0 if recent_only else self._limit)
        for number, (ended_by, snapshot) in enumerate(snapshots):
            if snapshot not in self._defined:
                self._defined[snapshot] = self._define(snapshot)
            if (defined := self._defined[snapshot]) is not None:
                yield ended_by, snapshot, defined
            elif number == 0:  # Nothing can be called gone while the present is unknown.
                return

    def _follow(self, name: str, states: list[Definitions]) -> str | None:
        for before, after in pairwise(states):
            if name not in after:
                if not (successor := self._find_successor(name, before, after)):
                    return None
                name = successor
        return name
