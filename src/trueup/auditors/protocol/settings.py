"""The `[protocol]` table of the configuration."""

from dataclasses import dataclass, field

from trueup.auditors.contract import Table


@dataclass
class Settings(Table):
    registry: str | None = None
    """The registry, from this repository's root. It may lie in a sibling repository."""
    packs: list[str] = field(default_factory=list)
    """Rule packs, from this repository's root, in place of the registry's. `core` is built in."""
    name: str | None = None
    """This repository's name in the registry, where its folder and its remote don't tell."""
