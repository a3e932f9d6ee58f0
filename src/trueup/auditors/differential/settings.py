"""The `[differential]` table of the configuration, and what the command hands over."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from trueup.auditors.contract import Table

if TYPE_CHECKING:
    from trueup.auditors.differential.results import Result


@dataclass
class Settings(Table):
    """It has no keys: only flags and the environment choose a back end, a model or a URL."""


class Options(NamedTuple):
    results: Sequence["Result"] = ()
    # What the runs cost, in a sentence.
    spent: str = ""
