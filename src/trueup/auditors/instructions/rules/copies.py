"""Files that are kept as copies of each other, one for each client."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from trueup.auditors.contract import Context
from trueup.auditors.instructions.document import Document
from trueup.model import Edit, Finding, Fix, Problem, Severity, Source, rule

MAX_COMMITS = 30
_WHOLE_PROJECT = ("agents", "claude", "gemini", "copilot", "single-rules-file")
_TOOL_FOLDER = re.compile(r"(^|/)\.[\w-]+/(?=skills/|commands/|rules/|agents/)")
_OWN_NAME = re.compile(r"\b(?:AGENTS|CLAUDE|GEMINI)\.md")


@rule("instructions/copy-drift", Severity.IMPORTANT)
def copy_drift(
    documents: Mapping[str, Document], context: Context, others: Sequence[Finding]
) -> Iterator[Problem]:
    """Two copies were identical, and only one of them was changed.

    Agents of different clients now follow different instructions. Copies are a project's AGENTS.md,
    CLAUDE.md and their like, or one skill in two clients' folders. To end the copying, make one a
    symbolic link or an import. If both were changed, the finding is minor.
    """
    faulty = {(finding.path, finding.subject) for finding in others}
    reported = set()
    for first, second in _pairs(documents):
        if not (context.wants(first.path) or context.wants(second.path)):
            continue
        if not _are_close(first, second) or not (last := _last_agreement(first, second, context)):
            continue
        since, common = last
        if _is_a_pointer(common):
            continue
        stale, newer = (first, second) if _lines(first) == common else (second, first)
        if stale.path in reported:
            continue
        reported.add(stale.path)
        edits = _edits(stale, newer)
        span = stale.line_span(min(edits[0].span.line, len(_lines(stale)) or 1))
        if _lines(stale) != common:
            message = f"this file and `{newer.path}` were identical {since}, and both were changed"
            yield Problem(span, newer.path, message, severity=Severity.MINOR)
            continue
        message = f"this file was a copy of `{newer.path}` {since}, and missed its later changes"
        new_faults = (
            s for path, s in faulty if path == newer.path and (stale.path, s) not in faulty
        )
        yield Problem(span, newer.path, message, None if any(new_faults) else Fix(edits))


def with_twins(findings: Sequence[Finding], documents: Mapping[str, Document]) -> list[Finding]:
    """Make each fix mend a file's identical copies too, or applying it alone would part them."""
    twins: dict[str, list[str]] = {}
    for first, second in _pairs(documents):
        if _lines(first) == _lines(second):
            twins.setdefault(first.path, []).append(second.path)
            twins.setdefault(second.path, []).append(first.path)
    fixes = {(f.path, f.rule, f.span.line, f.span.column): f.fix for f in findings if f.fix}

    def widened(finding: Finding) -> Finding:
        place = finding.rule, finding.span.line, finding.span.column
        more = filter(None, (fixes.get((twin, *place)) for twin in twins.get(finding.path, ())))
        edits = tuple(edit for fix in more for edit in fix.edits)
        if not finding.fix or not edits:
            return finding
        return replace(finding, fix=replace(finding.fix, edits=finding.fix.edits + edits))

    return list(map(widened, findings))


def _pairs(documents: Mapping[str, Document]) -> Iterator[tuple[Source, Source]]:
    families: dict[str, list[Source]] = {}
    for path, doc in sorted(documents.items()):
        is_personal = ".local." in path or ".override." in path
        if doc.kind.name in _WHOLE_PROJECT and not is_personal:
            families.setdefault(f"{doc.home}/", []).append(doc.source)
        elif _TOOL_FOLDER.search(path):
            name = posixpath.splitext(_TOOL_FOLDER.sub(r"\1", path))[0]
            families.setdefault(name, []).append(doc.source)
    for family in families.values():
        yield from combinations(family[:12], 2)


def _lines(source: Source) -> list[str]:
    """Its lines for comparison. A copy may carry its own name in its title."""
    lines = [line.rstrip() for line in source.text.rstrip().split("\n")]
    return [_OWN_NAME.sub("", lines[0]) if lines[0].startswith("#") else lines[0], *lines[1:]]


def _is_a_pointer(lines: list[str]) -> bool:
    """Stubs that send the reader to another file are alike without being copies."""
    text = "\n".join(lines).strip()
    return len(text) < 300 and bool(_OWN_NAME.search(text) or text.startswith("@"))


def _are_close(first: Source, second: Source) -> bool:
    """They differ, but neither was rewritten or turned into a pointer to the other."""
    for one, other in ((first, second), (second, first)):
        name = posixpath.basename(other.path)
        if name in one.text and name not in other.text and len(one.text) * 2 < len(other.text):
            return False
        if re.search(rf"^@\S*{re.escape(name)}", one.text, re.MULTILINE):
            return False
    if _lines(first) == _lines(second):
        return False
    lines = [set(filter(None, _lines(each))) for each in (first, second)]
    shorter = min(map(len, lines))
    return shorter <= 2 or len(lines[0] & lines[1]) * 2 >= shorter


def _last_agreement(
    first: Source, second: Source, context: Context
) -> tuple[str, list[str]] | None:
    """When the two were last identical, and what they said then."""
    paths, history = (first.path, second.path), context.history
    if change := context.change:
        if any(change.base.is_link(change.old_path(path)) for path in paths):
            return None
        one, other = (change.base.try_read(change.old_path(path)) for path in paths)
        if one and other and _lines(one) == _lines(other) and one.text.strip():
            return "before this change", _lines(one)
        return None
    for commit in (
        history.commits_touching(*paths, limit=MAX_COMMITS) if context.suspects is None else ()
    ):
        one, other = (history.read_at(commit, path) for path in paths)
        if one and other and _lines(one) == _lines(other) and one.text.strip():
            return f"at {commit[:7]}", _lines(one)
    return None


def _edits(stale: Source, newer: Source) -> tuple[Edit, ...]:
    from difflib import SequenceMatcher

    old, new = _lines(stale), _lines(newer)
    edits = []
    for action, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes():
        if action != "equal":
            text = "".join(line + "\n" for line in newer.lines[new_first:new_last])
            if new_first == 0 and text.startswith("#"):
                names = (posixpath.basename(each.path) for each in (newer, stale))
                text = text.replace(next(names), next(names), 1)
            lacks_newline = first == len(stale.lines)
            span = stale.span(stale.offset(first + 1), stale.offset(last + 1))
            edits.append(Edit(span, "\n" + text[:-1] if lacks_newline else text))
    return tuple(edits)
