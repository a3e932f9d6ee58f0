"""The tables in `data/`."""

from typing import Any

from trueup.facts.file_kinds import by_language
from trueup.text.bundled import bundled_table


def table(name: str) -> dict[str, Any]:
    return bundled_table("trueup.auditors.health", f"data/{name}.toml")


def patterns(topic: str, language: str | None) -> list[str]:
    """The patterns of `data/code.toml` for a language."""
    return by_language(table("code")[topic], language) or []


def is_parsed(language: str | None) -> bool:
    """Whether the checks can search code in a language."""
    return bool(patterns("handling", language))
