"""The `[protocol]` table of the configuration, and the options of `trueup protocol`."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from trueup.auditors.contract import Table
from trueup.model import TrueupError
from trueup.repo.folder import is_within


@dataclass
class Settings(Table):
    registry: str | None = None
    """The registry, from this repository's root. It may lie in a sibling repository."""
    packs: list[str] = field(default_factory=list)
    """Rule packs, from this repository's root, in place of the registry's. `core` is built in."""
    name: str | None = None
    """This repository's name in the registry, where its folder and its remote don't tell."""
    host: str | None = None
    """The host's git URL. The Action and `--clone` fetch it, and a hook reads it from the cache."""
    host_commit: str | None = None
    """The full id of the host's commit that this repository is held to."""


class Cloner(Protocol):
    def fetch(
        self, urls: Sequence[str], files: Sequence[str], past_of: Mapping[str, Sequence[str]]
    ) -> Mapping[str, str | TrueupError]:
        """For each URL, the folder of a bare clone that has `files`, or why there is none.

        `past_of` names, by URL, the files whose earlier versions are needed too.
        """

    def fetch_host(self, url: str, commit: str) -> str:
        """The folder of a work tree at that commit."""


class RunFacts(NamedTuple):
    # What was audited, such as "one repository".
    scope: str
    # What the shards of one run have in common, on whichever machines they run.
    digest: str


class Options(NamedTuple):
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
    # Takes the URL and the commit that the configuration names, and gives their folder.
    fetch_host: Callable[[str, str], str] | None = None
    on_run: Callable[[RunFacts], None] | None = None

    def may_read(self, path: str) -> bool:
        boundary = self.workspace_boundary
        return not boundary or is_within(os.path.realpath(path), os.path.realpath(boundary))
