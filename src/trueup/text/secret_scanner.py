"""The scanner for credentials. Detection only: its validation over the network is never called."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner


@cache
def scanner() -> Scanner:
    from kingfisher_sdk import Scanner

    return Scanner()
