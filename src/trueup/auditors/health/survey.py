"""What the health rules look at."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from trueup.auditors.contract import BaseSurvey, Context
from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.end_of_life import shipped_calendar
from trueup.auditors.health.inputs import whole_tree
from trueup.auditors.health.settings import Options
from trueup.auditors.health.stack import Stack
from trueup.facts.secrets.tokens import Sweep
from trueup.model import Check, Finding
from trueup.model.calendar import Calendar


class Survey(BaseSurvey):
    def __init__(self, context: Context, codebase: Codebase | None = None) -> None:
        super().__init__(context)
        self.options = context.options_as(Options)
        self.codebase = codebase or Codebase(context, context.tree)
        self.stack = Stack(self.codebase)
        self.is_whole = whole_tree(context)
        # What was not checked, by its subject.
        self.gaps: dict[str, Sequence[str]] = {}
        # It starts now, to go on beside the other rules.
        scanned = filter(self.codebase.is_scanned, self.paths)
        is_swept = self.is_whole and context.shortcuts
        self.sweep = Sweep(self.codebase.files, scanned) if is_swept else None

    @cached_property
    def paths(self) -> list[str]:
        """The files under audit."""
        change, only = self.context.change, self.context.only_paths
        return (
            self.context.tree.paths
            if self.is_whole
            else sorted(change.touched if change else only or ())
        )

    @cached_property
    def calendar(self) -> Calendar:
        return self.options.calendar or shipped_calendar()

    @property
    def is_project(self) -> bool:
        """Whether a whole tree with source is under audit, so that it can lack something."""
        return self.is_whole and bool(self.codebase.lines)

    def unsilenced(self, check: Check[[Survey]]) -> list[Finding]:
        return [each for each in self.findings_of(check) if not self.context.is_silenced(each)]

    def whole(self) -> Survey:
        """The score is always that of the whole tree."""
        return (
            self
            if self.is_whole
            else Survey(replace(self.context, change=None, focus=None), self.codebase)
        )
