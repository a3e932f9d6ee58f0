"""Errors that are worded for the user."""

from collections.abc import Iterable
from enum import Enum, auto


class TrueupError(Exception):
    """trueup can't do the job. The message is one line: why, and what to do."""


class Obstacle(Enum):
    """Why a file can't be read, for code to act on. The cause in words is for people."""

    BINARY = auto()
    TOO_LARGE = auto()
    NOT_IN_CLONE = auto()
    LEADS_OUTSIDE = auto()
    OTHER = auto()


class UnreadableError(TrueupError):
    """A file can't be read as text."""

    def __init__(self, path: str, cause: str, obstacle: Obstacle = Obstacle.OTHER) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause
        self.obstacle = obstacle


def nearest(name: str, valid: Iterable[str]) -> str:
    """Word a hint at the closest valid name, to follow a complaint about `name`."""
    from difflib import get_close_matches

    spellings = {option.lower(): option for option in valid}
    matches = get_close_matches(name.lower(), spellings, n=1, cutoff=0)
    return f"; did you mean `{spellings[matches[0]]}`?" if matches else ""
