"""From the runs' votes to one of the six codes. No model has a say here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum

FEWEST_VOTES = 2
RERUN_SIZE = 5
# Fewer votes could never be four of five, so they must not overrule the first round.
FEWEST_RERUN_VOTES = 4


class Classification(StrEnum):
    COHERENT = "BD-COHERENT"
    A_ONLY = "A-ONLY-DRIFT"
    B_ONLY = "B-ONLY-DRIFT"
    BIDIRECTIONAL = "BIDIRECTIONAL-DRIFT"
    INCONSISTENT = "INCONSISTENT-BLIND"
    UNANNOTATABLE = "UNANNOTATABLE"


ACTIONS = {
    Classification.COHERENT: "acknowledged-coherent",
    Classification.A_ONLY: "advisory",
    Classification.B_ONLY: "reconcile-EARS",
    Classification.BIDIRECTIONAL: "triage-required",
    Classification.INCONSISTENT: "reconcile-EARS",
    Classification.UNANNOTATABLE: "advisory",
}


class Stance(Enum):
    MATCH = "match"
    DIFFER = "differ"
    SPLIT = "split"


# The points on which a run differs from the real thing, by number. A match has none.
Vote = frozenset[int]


@dataclass(frozen=True)
class Ballot:
    """The votes of one direction. A rerun, where there is one, decides."""

    first: Sequence[Vote]
    rerun: Sequence[Vote] = ()

    @property
    def stance(self) -> Stance:
        votes = self.rerun or self.first
        if _is_divided(self.rerun) and not _points(self.rerun) & _points(self.first):
            return Stance.SPLIT
        differing = sum(map(bool, votes))
        # Four of five is a majority; two of three and three of five are not.
        if differing * 5 >= len(votes) * 4:
            return Stance.DIFFER
        return Stance.MATCH if differing * 5 <= len(votes) else Stance.SPLIT

    @property
    def main_points(self) -> frozenset[int]:
        """The points that at least half of the differing runs raise."""
        differing = [vote for vote in self.rerun or self.first if vote]
        counts = Counter(point for vote in differing for point in vote)
        return frozenset(point for point, count in counts.items() if count * 2 >= len(differing))


def needs_rerun(differs: Sequence[bool]) -> bool:
    return len(differs) < RERUN_SIZE and len(set(differs)) > 1


def classify(a: Ballot, b: Ballot) -> Classification:
    match a.stance, b.stance:
        case Stance.MATCH, Stance.MATCH:
            return Classification.COHERENT
        case Stance.DIFFER, Stance.MATCH:
            return Classification.A_ONLY
        case Stance.MATCH, Stance.DIFFER:
            return Classification.B_ONLY
        case Stance.DIFFER, Stance.DIFFER if a.main_points & b.main_points:
            return Classification.BIDIRECTIONAL
    return Classification.INCONSISTENT


def _is_divided(votes: Sequence[Vote]) -> bool:
    return len(set(map(bool, votes))) > 1


def _points(votes: Sequence[Vote]) -> frozenset[int]:
    return frozenset().union(*votes)
