"""What the command asks of this auditor, through `context.options`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from trueup.model import TrueupError


class Cloner(Protocol):
    def fetch(
        self, urls: Sequence[str], files: Sequence[str], past_of: Mapping[str, Sequence[str]]
    ) -> Mapping[str, str | TrueupError]:
        """For each URL, the folder of a bare clone that has `files`, or why there is none.

        `past_of` names, by URL, the files whose earlier versions are needed too.
        """


@dataclass(frozen=True)
class Options:
    """Paths are absolute."""

    registry: str | None = None
    packs: Sequence[str] = ()
    workspace: str | None = None
    # No registry, pack or registered folder outside this one is read.
    workspace_boundary: str | None = None
    # Which part of how many, counted from 1.
    shard: tuple[int, int] | None = None
    # Audit only these repositories.
    repos: Sequence[str] = ()
    cloner: Cloner | None = None
    # Draw the table outside `trueup protocol` too.
    overview: bool = False

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Options:
        return cls(**{key: options[key] for key in cls.__dataclass_fields__ if key in options})
