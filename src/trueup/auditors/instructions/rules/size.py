"""Text that a client cuts off."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping

from trueup.auditors.contract import Context
from trueup.auditors.instructions.document import Document
from trueup.model import Problem, Severity, Source, rule
from trueup.repo.tree import Tree, ancestors, join

CODEX_MAX_BYTES = 32 * 1024
_CODEX_NAMES = ("AGENTS.override.md", "AGENTS.md")
_CODEX_SETTING = re.compile(r"^\s*project_doc_max_bytes\s*=\s*(\d[\d_]{0,20})", re.MULTILINE)


@rule("instructions/size-limit", Severity.IMPORTANT)
def size_limit(documents: Mapping[str, Document], context: Context) -> Iterator[Problem]:
    """A client stops reading before the file ends.

    Codex joins one AGENTS.md from each folder, from the root down to where it works, and drops
    what lies past 32 KiB without a word. If your team raised that limit, set
    `project_doc_max_bytes` in `.codex/config.toml`, or `codex-max-bytes` under `[instructions]`.
    """
    tree, limit = context.tree, _codex_limit(context)
    paths = (path for name in _CODEX_NAMES for path in tree.named(name))
    for folder in sorted({posixpath.dirname(path) for path in paths}) if limit else ():
        own = _read_by_codex(tree, folder)
        doc = documents.get(own.path) if own else None
        if not own or not doc or doc.bundle or doc.is_template:
            continue
        above = filter(None, (_read_by_codex(tree, each) for each in ancestors(folder)))
        used, data = sum(len(each.text.encode()) for each in above), own.text.encode()
        # When a file above is cut already, that one finding says it all.
        if used < limit < used + len(data.rstrip()):
            line = data.count(b"\n", 0, limit - used) + 1
            company = f", with {used:,} in the files above it" if used else ""
            message = f"Codex stops reading here, at {limit:,} bytes: this file has {len(data):,}"
            yield Problem(own.line_span(line), "AGENTS.md", message + company)


def _read_by_codex(tree: Tree, folder: str) -> Source | None:
    paths = filter(None, (tree.resolve(join(folder, name)) for name in _CODEX_NAMES))
    return next((s for s in map(tree.try_read, paths) if s and s.text.strip()), None)


def _codex_limit(context: Context) -> int:
    configured: int | None = context.settings.get("codex-max-bytes")
    if configured is not None:
        return configured
    settings = context.tree.try_read(".codex/config.toml")
    match = _CODEX_SETTING.search(settings.text) if settings else None
    return int(match[1].replace("_", "")) if match else CODEX_MAX_BYTES
