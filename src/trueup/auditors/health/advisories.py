"""Advisories, and which versions they affect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from trueup.auditors.health.packages.model import Release
from trueup.auditors.health.versions import sort_key

# The order of events that name the same version.
_EVENTS = ("fixed", "introduced", "last_affected")
# A kind of event, and its version.
Event = tuple[str, str]


@dataclass(frozen=True)
class Advisory:
    """A live advisory, as far as it is about one package."""

    id: str
    aliases: frozenset[str] = frozenset()
    summary: str = ""
    versions: frozenset[str] = frozenset()
    ranges: tuple[tuple[Event, ...], ...] = ()

    @property
    def names(self) -> frozenset[str]:
        return self.aliases | {self.id}

    def affects(self, release: Release) -> bool:
        key = sort_key(release.ecosystem, release.version)
        if release.version in self.versions or key is None:
            return release.version in self.versions
        listed = (sort_key(release.ecosystem, version) for version in self.versions)
        return any(each is not None and each == key for each in listed) or any(
            _in_range(release.ecosystem, key, events) for events in self.ranges
        )

    def first_fixed(self, release: Release) -> str | None:
        """The lowest later version that is named as a fix and is not affected itself."""
        key = sort_key(release.ecosystem, release.version)
        fixes = [event for events in self.ranges for event in events if event[0] == "fixed"]
        for fix_key, _, version in _in_order(release.ecosystem, fixes) if key is not None else ():
            if fix_key > key and not self.affects(release._replace(version=version)):
                return version
        return None


def _in_order(ecosystem: str, events: Iterable[Event]) -> list[tuple[Any, str, str]]:
    keyed = [(sort_key(ecosystem, version), kind, version) for kind, version in events]
    usable = [event for event in keyed if event[0] is not None and event[1] in _EVENTS]
    return sorted(usable, key=lambda event: (event[0], _EVENTS.index(event[1])))


def _in_range(ecosystem: str, key: Any, events: Sequence[Event]) -> bool:
    limits = [sort_key(ecosystem, version) for kind, version in events if kind == "limit"]
    if limits and not any(limit is None or key < limit for limit in limits):
        return False
    # "0" is below every version, including Go's 0.0.0-20150717181359-44718f8a89b0.
    start = "introduced", "0"
    is_affected = start in events
    for bound, kind, _ in _in_order(ecosystem, (event for event in events if event != start)):
        if bound < key or (bound == key and kind != "last_affected"):
            is_affected = kind == "introduced"
    return is_affected


def merged(advisories: Iterable[Advisory]) -> list[list[Advisory]]:
    """Group the records that describe one flaw. GitHub's, which has a summary, comes first."""
    groups: list[list[Advisory]] = []
    for advisory in advisories:
        same = [group for group in groups if any(advisory.names & each.names for each in group)]
        groups = [group for group in groups if group not in same]
        groups.append([advisory, *(each for group in same for each in group)])
    for group in groups:
        group.sort(key=lambda each: (not each.id.startswith("GHSA-"), each.id))
    return sorted(groups, key=lambda group: group[0].id)


@dataclass
class Answer:
    # Each release that was checked, with the advisories that affect it.
    checked: dict[Release, list[Advisory]] = field(default_factory=dict)
    # Why some releases were not checked.
    gaps: list[str] = field(default_factory=list)
    # The source broke down, so that even a clean answer proves nothing.
    failed: bool = False
    # The day of the newest record that was read.
    dated: str = ""


class AdvisorySource(Protocol):
    def look_up(self, releases: Sequence[Release]) -> Answer: ...
