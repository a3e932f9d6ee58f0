"""The `[differential]` table of the configuration."""

from dataclasses import dataclass

from trueup.auditors.contract import Table


@dataclass
class Settings(Table):
    """It has no keys: only flags and the environment choose a back end, a model or a URL."""
