"""Whether each source file is type-checked, and which setting decides that."""

from dataclasses import dataclass

from trueup.auditors.health.verdict import Status
from trueup.model import Fix, Span


@dataclass(frozen=True)
class Strictness:
    status: Status
    reason: str
    span: Span | None = None
    fix: Fix | None = None

    @property
    def is_strict(self) -> bool:
        return self.status is Status.PASS
