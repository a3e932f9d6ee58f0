"""The `[differential]` table of the configuration."""

from trueup.auditors.table import Table


class Settings(Table):
    """It has no keys: only flags and the environment choose a back end, a model or a URL."""
