"""Who can write to whom. Every edge is two-way."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Set

from trueup.auditors.roles.places import DAEMON


class Graph:
    """The daemon is left out: it may stand in an edge, but it relays nothing."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._neighbours: dict[str, set[str]] = {}
        for one, other in pairs:
            if one != other and DAEMON not in (one, other):
                self._neighbours.setdefault(one, set()).add(other)
                self._neighbours.setdefault(other, set()).add(one)

    def neighbours(self, name: str) -> Set[str]:
        return self._neighbours.get(name, frozenset())

    def links(self, one: str, other: str) -> bool:
        return other in self.neighbours(one)

    def distances(self, start: str) -> dict[str, int]:
        """The number of hops to each node that can be reached."""
        found, pending = {start: 0}, deque([start])
        while pending:
            name = pending.popleft()
            for other in self.neighbours(name):
                if other not in found:
                    found[other] = found[name] + 1
                    pending.append(other)
        return found
