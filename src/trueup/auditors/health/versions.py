"""Each ecosystem's order of versions."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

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
