"""Instruction files of many repositories, against a rule pack and the canonical copy."""

from __future__ import annotations

import os

from trueup.auditors.contract import Auditor, BaseSurvey, Command, Context, Outcome, Steps
from trueup.auditors.protocol.settings import Settings
from trueup.auditors.protocol.signs import follows_core_protocol, registries_in

# Instruction files, registries and packs. `.cursorrules` and its kind have no extension.
_EXTENSIONS = ("", ".md", ".mdc", ".markdown", ".txt", ".rst", ".toml", ".yaml", ".yml", ".json")


def has_work(context: Context) -> bool:
    change = context.change
    # A removed file may be one that an instruction file names.
    if change and not change.removed and not any(map(_is_document, change.touched)):
        return False
    return bool(
        context.settings.get("registry")
        or context.settings.get("packs")
        or follows_core_protocol(context.tree, change)
        or registries_in(context.tree, context.is_excluded)
    )


def _is_document(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in _EXTENSIONS


def _command() -> Command:
    from trueup.auditors.protocol import command

    return command


AUDITOR = Auditor(
    "protocol",
    Settings,
    lambda: Steps(BaseSurvey, lambda s, f: Outcome()),
    _command,
    "audit one rule book across many repositories",
    takes_packs=True,
)
