"""The `[roles]` table of the configuration."""

from dataclasses import dataclass
from typing import Literal

from trueup.auditors.contract import Table


@dataclass
class Settings(Table):
    era: Literal["pong", "post-pong", "markdown"] | None = None
    """The era of tmux-a2a-postman that you run. By default it is inferred from the files."""
