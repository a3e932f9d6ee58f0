"""Finding and reading the configuration."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from trueup.engine import registry
from trueup.model import Source, TrueupError
from trueup.repo import cache
from trueup.repo.tree import Tree

CONFIG_FILES = ("trueup.toml", ".trueup.toml", "pyproject.toml")


@dataclass(frozen=True)
class Config:
    """`values` has passed the schema, and holds only the keys that the user set."""

    path: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    # Names that are no built-in rule, so a pack has to declare them.
    foreign_rules: tuple[str, ...] = ()
    # Further configuration files, which are not read.
    shadowed: tuple[str, ...] = ()


def load_config(tree: Tree) -> Config:
    sources = [source for path in CONFIG_FILES if (source := _candidate(tree, path))]
    tables = [(source, table) for source in sources if (table := _table(source)) is not None]
    if not tables:
        return Config()
    source, table = tables[0]
    # Importing pydantic takes longer than a typical audit, so each text is validated once.
    key = f"{registry.AUDITORS}\0{source.path}\0{table!r}"
    checked = cache.load("config", key)
    if checked is None:
        from trueup.engine.config_schema import validate

        values = validate(table, source)
        foreign = [name for name in rule_names(values) if not registry.is_built_in(name)]
        checked = {"values": values, "foreign": foreign}
        cache.store("config", key, checked)
    shadowed = tuple(other.path for other, _ in tables[1:])
    return Config(source.path, checked["values"], tuple(checked["foreign"]), shadowed)


def rule_names(values: Mapping[str, Any]) -> list[str]:
    tables = [values, *values.get("overrides", ())]
    keys = ("select", "extend-select", "ignore", "severity")
    return [name for table in tables for key in keys for name in table.get(key, ())]


def _candidate(tree: Tree, path: str) -> Source | None:
    if path not in tree.entries:
        return None
    if path != "pyproject.toml":
        return tree.read(path)
    source = tree.try_read(path)
    return source if source and "trueup" in source.text else None


def _table(source: Source) -> Any:
    import tomli

    shared = source.path == "pyproject.toml"
    try:
        document = tomli.loads(source.text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        if shared and "tool.trueup" not in source.text:
            return None
        raise TrueupError(f"{source.path}: not valid TOML: {error}") from error
    tool = document.get("tool")
    nested = tool.get("trueup") if isinstance(tool, dict) else None
    return nested if shared or (nested is not None and len(document) == 1) else document
