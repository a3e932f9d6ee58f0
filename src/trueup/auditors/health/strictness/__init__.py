"""Whether each source file is type-checked, and which setting decides that."""

from __future__ import annotations

from dataclasses import dataclass

from trueup.model import Fix, Span


@dataclass(frozen=True)
class Strictness:
    # None if it can't be told.
    is_strict: bool | None
    reason: str
    span: Span | None = None
    fix: Fix | None = None
