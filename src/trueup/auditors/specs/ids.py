"""Requirement IDs, such as `OVEN-UI-007b`."""

from __future__ import annotations

import re
from typing import NamedTuple

# Two to five segments, the last of which is a number with or without letters around it.
ID = r"[A-Z][A-Z0-9_]{0,39}(?:-[A-Z0-9_]{1,40}){0,3}-[A-Z]{0,3}\d{1,30}[A-Za-z]?(?:\.\d{1,3})?"
ID_END = r"(?![A-Za-z0-9]|-\w)"
ANY_ID = re.compile(rf"(?<![\w-]){ID}{ID_END}")
_PARTS = re.compile(r"(.*-[A-Z]*)(\d+)(.*)")


class Parts(NamedTuple):
    """IDs sort by these, so that `A-9` comes before `A-10`."""

    series: str
    number: int
    suffix: str


def parts_of(requirement_id: str) -> Parts:
    match = _PARTS.fullmatch(requirement_id)
    return Parts(match[1], int(match[2]), match[3]) if match else Parts(requirement_id, 0, "")


def family_of(requirement_id: str) -> str:
    return requirement_id.partition("-")[0]


def renumbered(requirement_id: str, number: int) -> str:
    """Another ID of the same series, padded alike."""
    match = _PARTS.fullmatch(requirement_id)
    return f"{match[1]}{number:0{len(match[2])}}" if match else f"{requirement_id}-{number}"
