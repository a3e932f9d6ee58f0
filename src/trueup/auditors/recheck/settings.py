"""The `[recheck]` table of the configuration, and what the command hands over."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from trueup.auditors.contract import Table

if TYPE_CHECKING:
    from trueup.auditors.recheck.ranking import Candidate


@dataclass
class Settings(Table):
    """It has no keys: it reads the same files as the instructions auditor."""


class Options(NamedTuple):
    candidates: Sequence["Candidate"] = ()
