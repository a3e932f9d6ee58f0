"""The `[roles]` table of the configuration, and the options of `trueup roles`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from trueup.auditors.contract import Table


@dataclass
class Settings(Table):
    era: Literal["pong", "post-pong", "markdown"] | None = None
    """The era of tmux-a2a-postman that you run. By default it is inferred from the files."""


class Options(NamedTuple):
    era: str | None = None
    # Audit only the roles in and below this folder of the repository.
    folder: str | None = None
    # The same, as the user typed it. With it, finding no roles is an error.
    typed_folder: str | None = None
