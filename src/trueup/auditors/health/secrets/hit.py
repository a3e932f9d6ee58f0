"""A secret in a file."""

from __future__ import annotations

from dataclasses import dataclass, field

from trueup.auditors.health.files import name_of
from trueup.auditors.health.tables import is_among, table
from trueup.model import Span


@dataclass(frozen=True)
class Hit:
    span: Span
    # The scanner's rule, or the setting's name.
    subject: str
    # Only for telling secrets apart while trueup runs. It goes into no finding's text.
    value: str = field(repr=False)
    is_signing_key: bool = False
    # Why it only warns.
    doubt: str | None = None


def is_template(path: str) -> bool:
    return is_among(name_of(path), table("secrets")["env_files"]["templates"])


def is_env_file(path: str) -> bool:
    is_code = path.endswith((".js", ".ts", ".mjs", ".php", ".py", ".md"))
    plain = table("secrets")["env_files"]["plain"]
    return not is_code and (is_among(name_of(path), plain) or is_template(path))
