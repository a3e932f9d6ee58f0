"""Quoting a text that may hold secrets."""

from __future__ import annotations

from trueup.auditors.health.code import Code
from trueup.auditors.health.files import Files
from trueup.auditors.health.secrets.signing import find_passwords, find_signing_keys
from trueup.auditors.health.secrets.tokens import find_tokens
from trueup.repo.folder import MemoryTree

_LEFT_OUT = "(a line that seems to hold a secret is left out)"


def without_secrets(text: str) -> list[str]:
    """The lines of a text, with a remark in place of each that holds a secret."""
    if not text:
        return []
    # As an env file, every `NAME=value` in it is looked at.
    path = ".env"
    files = Files(MemoryTree({path: text.encode()}))
    code = Code(files, path)
    hits = [*find_tokens(files, path), *find_signing_keys(code, None), *find_passwords(code)]
    hidden = {line for hit in hits for line in range(hit.span.line, hit.span.end_line + 1)}
    return [_LEFT_OUT if n in hidden else line for n, line in enumerate(code.text.split("\n"), 1)]
