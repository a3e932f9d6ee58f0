"""The files that agents share under `.ai_agency`."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from trueup.facts.file_kinds import AGENCY_FOLDER
from trueup.facts.secrets.scan import lines_without_secrets
from trueup.model import Report, Section, Source, TrueupError, UnreadableError
from trueup.repo.cache import write_atomically
from trueup.repo.folder import read_from_disk
from trueup.repo.own_files import check_place
from trueup.repo.repository import Repository
from trueup.repo.tree import MAX_FILE_BYTES
from trueup.report.escape import markdown_message
from trueup.report.markdown import headline_block, notes_block, section_block

STATE = f"{AGENCY_FOLDER}/memory/state.json"
SCRATCHPAD = f"{AGENCY_FOLDER}/memory/scratchpad.md"
REPORT = f"{AGENCY_FOLDER}/specs/project_health.md"
_MAX_QUOTED_LINES = 300
# Marks a number while it is carried as text, so that `1.10` and `1e400` come back as they were.
_NUMBER = f"number-{os.urandom(8).hex()}:"


@dataclass(frozen=True)
class AgencyState:
    source: Source
    values: dict[str, Any]


def _read(root: str, path: str) -> Source | None:
    """From the disk, since projects often have git ignore these files."""
    if not os.path.lexists(full := os.path.join(root, path)):
        return None
    if os.path.islink(full):
        raise UnreadableError(path, "it is a link, which trueup doesn't follow")
    if len(data := read_from_disk(root, path, MAX_FILE_BYTES)) > MAX_FILE_BYTES:
        raise UnreadableError(path, f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    return Source.decode(path, data)


def read_state(root: str) -> AgencyState:
    """Refuse, before anything is written, a state or a place that would lose something."""
    for path in (STATE, REPORT):
        check_place(root, path)
    source = _read(root, STATE) or Source(STATE, "{}\n", exists=False)
    try:
        values = json.loads(source.text, object_pairs_hook=_table, parse_float=_NUMBER.__add__)
        if not isinstance(values, dict) or not isinstance(values.get("checkpoint") or {}, dict):
            raise ValueError("it and its `checkpoint` must be objects")
    except (ValueError, RecursionError) as error:
        raise TrueupError(
            f"{STATE} is broken ({error}); mend or remove it. Nothing was written"
        ) from error
    return AgencyState(source, values)


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) != len(pairs):
        raise ValueError("an object has the same key twice")
    return values


def with_requirements(report: Report, repo: Repository) -> Report:
    """Quote the scratchpad. This comes after the audit, so it can't move the score."""
    try:
        source = _read(repo.root, SCRATCHPAD)
    except UnreadableError as error:
        return replace(
            report, notes=(*report.notes, f"`{SCRATCHPAD}` is not quoted: {error.cause}.")
        )
    lines = [
        line.rstrip()
        for line in lines_without_secrets(source.text if source else "")
        if line.strip()
    ]
    if not lines:
        return report
    if len(lines) > _MAX_QUOTED_LINES:
        lines[_MAX_QUOTED_LINES:] = [
            f"({len(lines) - _MAX_QUOTED_LINES:,} more lines are in {SCRATCHPAD})"
        ]
    section = Section("Requirements from the scratchpad, which don't move the score", tuple(lines))
    data = {**report.data, "scratchpad": lines}
    return replace(report, data=data, sections=(*report.sections, section))


def write(root: str, report: Report) -> tuple[str, ...]:
    # The state goes last: it tells the next agent that the report is there. It is read only now,
    # as an agent may have saved it during the audit.
    contents = {
        REPORT: _markdown(report).encode("utf-8", "replace"),
        STATE: _updated(read_state(root), report.data),
    }
    for path, content in contents.items():
        full = os.path.join(root, *path.split("/"))
        try:
            os.makedirs(os.path.dirname(full), exist_ok=True)
            write_atomically(full, content)
        except OSError as error:
            raise TrueupError(f"can't write {path}: {error.strerror}") from error
    return tuple(contents)


def _updated(state: AgencyState, data: Mapping[str, Any]) -> bytes:
    old, source = state.values, state.source
    stack = old["tech_stack"] if isinstance(old.get("tech_stack"), dict) else {}
    values = old | {
        "tech_stack": stack | data["tech_stack_detected"],
        "total_source_files": data["total_source_files"],
        "minimum_expected_tasks": data["minimum_expected_tasks"],
        "checkpoint": (old.get("checkpoint") or {}) | {"active_agent": data["next_step"]},
    }
    indent = re.search(r"\n([ \t]+)\S", source.text)
    # Escapes are kept where the file had them, as one may be half of a surrogate pair.
    escapes = "\\u" in source.text or not source.encoding.startswith("utf")
    text = json.dumps(values, indent=indent[1] if indent else 2, ensure_ascii=escapes) + "\n"
    text = re.sub(f'"{_NUMBER}([^"]+)"', r"\1", text)
    return replace(source, raw=text.replace("\n", source.newline)).data


def _markdown(report: Report) -> str:
    assert report.headline
    data: Mapping[str, Any] = report.data
    # The file is in the repository, and is the same whatever a clone's folder is called.
    headline = headline_block(replace(report.headline, repository="Project health"))
    lists = [
        f"### {title}\n\n" + ("\n".join(f"- {markdown_message(item)}" for item in items) or "None.")
        for title, items in (
            ("Critical issues", data["critical_issues"]),
            ("Technical debt", data["technical_debt"]),
            ("Recommendations", data["recommendations"]),
        )
    ]
    first, *others = map(section_block, report.sections)
    text = "\n\n".join(filter(None, [headline, first, *lists, *others, notes_block(report.notes)]))
    return re.sub(r"(?m)^#(?=#+ )", "", text) + "\n"
