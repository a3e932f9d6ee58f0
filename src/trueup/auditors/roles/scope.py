"""Which role files a run is about. They refer to each other, so they are audited in whole sets."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from trueup.auditors.contract import Context
from trueup.auditors.roles.places import may_hold_roles


@dataclass(frozen=True)
class Scope:
    context: Context

    @cached_property
    def paths(self) -> list[str]:
        """Every file that may hold roles, wanted or not."""
        return sorted(filter(may_hold_roles, self.context.tree.entries))

    @property
    def shows_overview(self) -> bool:
        context = self.context
        is_asked = context.own_command or bool(context.options.get("overview"))
        return is_asked and context.suspects is None

    def wants(self, paths: Iterable[str], *, is_changed: bool) -> bool:
        """Whether to audit the set with these files. `is_changed` counts only under a change."""
        context = self.context
        if context.change and not (is_changed or self.shows_overview):
            return False
        folder = context.options.get("folder")
        prefix = f"{folder}/" if folder else ""
        return any(path.startswith(prefix) and context.wants(path) for path in paths)

    @property
    def changed(self) -> frozenset[str]:
        return self.context.change.paths if self.context.change else frozenset()
