"""Each ecosystem's order of versions, and which of them an advisory affects."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from trueup.model.advisories import Advisory, Event, Release

# The order of events that name the same version.
_EVENTS = ("fixed", "introduced", "last_affected")
_COMPOSER = re.compile(
    r"(?i)v?(\d+(?:\.\d+)*)[._-]?([a-z]*)[.-]?(\d*(?:\.\d+)*)([.-]?dev)?(?:\+.*)?"
)
_STABILITY = {"dev": 0, "a": 1, "alpha": 1, "b": 2, "beta": 2, "rc": 3, "": 4, "stable": 4}
_STABILITY |= dict.fromkeys(("p", "pl", "patch"), 5)


@cache
def sort_key(ecosystem: str, version: str) -> Any:
    """A value that orders as the ecosystem does, or None if the text is no version there."""
    try:
        return _ORDERS.get(ecosystem, _semver)(version)
    except (ValueError, KeyError):
        return None


def affects(advisory: Advisory, release: Release) -> bool:
    key = sort_key(release.ecosystem, release.version)
    if release.version in advisory.versions or key is None:
        return release.version in advisory.versions
    listed = (sort_key(release.ecosystem, version) for version in advisory.versions)
    return any(each is not None and each == key for each in listed) or any(
        _in_range(release.ecosystem, key, events) for events in advisory.ranges
    )


def first_fixed(advisory: Advisory, release: Release) -> str | None:
    """The lowest later version that is named as a fix and is not affected itself."""
    key = sort_key(release.ecosystem, release.version)
    if key is None:
        return None
    fixes = [event for events in advisory.ranges for event in events if event[0] == "fixed"]
    for fix_key, _, version in _in_order(release.ecosystem, fixes):
        if fix_key > key and not affects(advisory, release._replace(version=version)):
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


def _numbers(text: str) -> tuple[int, ...]:
    """Dotted numbers without their trailing zeros, so that 1.0 equals 1.0.0."""
    numbers = [int(part) for part in text.split(".")] if text else []
    while numbers and not numbers[-1]:
        numbers.pop()
    return tuple(numbers)


def _semver(version: str) -> Any:
    core, _, pre = version.removeprefix("v").partition("+")[0].partition("-")
    labels = [(0, int(part), "") if part.isdigit() else (1, 0, part) for part in pre.split(".")]
    return _numbers(core or "none"), not pre, labels


def _composer(version: str) -> Any:
    # univers puts `-p1` before its release, and drops a fourth number.
    if not (match := _COMPOSER.fullmatch(version)):
        raise ValueError(version)
    return _numbers(match[1]), _STABILITY[match[2].lower()], _numbers(match[3]), not match[4]


def _pypi(version: str) -> Any:
    from packaging.version import Version

    return Version(Version(version).public)


def _maven(version: str) -> Any:
    from univers.maven import Version

    return Version(version)  # type: ignore[no-untyped-call]


def _gem(version: str) -> Any:
    from univers.gem import GemVersion

    return GemVersion(version)  # type: ignore[no-untyped-call]


_ORDERS: dict[str, Callable[[str], Any]] = {
    "composer": _composer,
    "gem": _gem,
    "maven": _maven,
    "nuget": lambda version: _semver(version.lower()),
    "pypi": _pypi,
}
