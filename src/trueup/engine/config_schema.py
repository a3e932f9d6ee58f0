"""What a configuration may say."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any, Literal, get_args

from pydantic import BaseModel, ValidationError, create_model

from trueup.auditors.table import Table
from trueup.engine import registry
from trueup.model import Source, TrueupError, nearest

Level = Literal["blocking", "important", "minor"]


class Override(Table):
    """Settings for some files only. A later override wins."""

    paths: list[str]
    """The files, as patterns in the style of .gitignore."""
    ignore: list[str] = []
    """Rules to turn off in these files."""
    severity: dict[str, Level] = {}
    """Severity by rule, in these files."""


class Common(Table):
    auditors: list[str] | None = None
    """The auditors that `check`, the `trueup` hook and the Action run."""
    select: list[str] = []
    """Report only these rules."""
    extend_select: list[str] = []
    """Turn on rules that are off by default."""
    ignore: list[str] = []
    """Rules to turn off."""
    exclude: list[str] = []
    """Files in which nothing is reported, as patterns in the style of .gitignore."""
    severity: dict[str, Level] = {}
    """Severity by rule."""
    overrides: list[Override] = []
    """Settings for some files only."""
    fail_on: Literal[Level, "never"] = "important"
    """The least severity that fails a run."""
    fail_on_advice: bool = False
    """Let findings that rest on reading prose fail `check`, the hooks and the Action."""
    fail_on_judgment: bool = False
    """Let findings that are flagged as judgment fail a run."""
    baseline: str = ".trueup-baseline.json"
    """The file of known findings, from the repository's root."""


@cache
def schema() -> type[BaseModel]:
    tables: dict[str, Any] = {
        name: (import_module(f"trueup.auditors.{name}.settings").Settings | None, None)
        for name in registry.AUDITORS
    }
    return create_model("Configuration", __base__=Common, **tables)


def validate(table: object, source: Source) -> dict[str, Any]:
    try:
        settings = schema().model_validate(table)
    except ValidationError as error:
        # A misspelt key also makes the right one go missing, and says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise TrueupError(_describe(first["type"], first["loc"], first["msg"], source)) from error
    values = settings.model_dump(mode="json", by_alias=True, exclude_unset=True)
    registry.check_auditors(values.get("auditors") or (), source.path)
    return values


def _describe(kind: str, place: Sequence[int | str], message: str, source: Source) -> str:
    keys = [part for part in place if isinstance(part, str)]
    assignment = rf"(?m)^[ \t\[]*(?:[\w.-]+\.)?[\"']?{re.escape(keys[-1])}\b" if keys else "$^"
    start = max(source.text.find("tool.trueup"), 0)
    match = re.compile(assignment).search(source.text, source.offset(source.line_of(start)))
    where = f"{source.path}:{source.line_of(match.start())}" if match else source.path
    name = ".".join(keys) or "tool.trueup"
    if kind == "extra_forbidden":
        return f"{where}: unknown key `{name}`{nearest(keys[-1], _keys_of(schema(), keys[:-1]))}"
    return f"{where}: `{name}`: {message[0].lower()}{message[1:]}"


def _keys_of(model: type[BaseModel], path: Sequence[str]) -> list[str]:
    fields = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    if not path:
        return list(fields)
    pending: list[Any] = [fields.get(path[0])]
    while pending:
        annotation = pending.pop()
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            return _keys_of(annotation, path[1:])
        pending += get_args(annotation)
    return list(fields)
