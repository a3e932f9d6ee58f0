"""Files that are kept as copies of each other, one for each client."""

import posixpath
import re
from collections.abc import Iterator

from trueup.auditors.contract import Context
from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.discovery import OWN_NAME, compared_lines, pairs_of_copies
from trueup.auditors.instructions.survey import Survey
from trueup.model import Edit, Fix, Problem, Severity, Source
from trueup.repo.snapshots import BaseSnapshot, Snapshot

MAX_COMMITS = 30


@Survey.rule("instructions/copy-drift", Severity.IMPORTANT, inputs.TEXT_AND_PATHS)
def copy_drift(survey: Survey) -> Iterator[Problem]:
    """Two copies were identical, and only one of them was changed.

    Agents of different clients now follow different instructions. Copies are a project's AGENTS.md,
    CLAUDE.md and their like, or one skill in two clients' folders. To end the copying, make one a
    symbolic link or an import. If both were changed, or a new line names both, the finding is
    minor.
    """
    context, reported = survey.context, set()
    for first, second in pairs_of_copies(survey.documents):
        if not (context.wants(first.path) or context.wants(second.path)):
            continue
        if not _are_close(first, second) or not (last := _last_agreement(first, second, context)):
            continue
        since, common = last
        stale, newer = (first, second) if compared_lines(first) == common else (second, first)
        if stale.path in reported or _is_a_pointer(common):
            continue
        reported.add(stale.path)
        edits = _edits(stale, newer)
        span = stale.line_span(min(edits[0].span.line, len(compared_lines(stale)) or 1))
        if compared_lines(stale) != common:
            message = f"this file and `{newer.path}` were identical {since}, and both were changed"
            yield Problem(span, newer.path, message, severity=Severity.MINOR)
            continue
        message = f"this file was a copy of `{newer.path}` {since}, and missed its later changes"
        if _explains_both(newer, stale):
            yield Problem(span, newer.path, message, severity=Severity.MINOR)
            continue
        # A patch must not copy a fault.
        is_safe = _faults(survey, newer) <= _faults(survey, stale)
        yield Problem(span, newer.path, message, Fix(edits) if is_safe else None)


def _faults(survey: Survey, source: Source) -> set[str]:
    others = (survey.findings_of(each) for each in survey.checks if each is not copy_drift)
    return {finding.subject for found in others for finding in found if finding.path == source.path}


def _explains_both(newer: Source, stale: Source) -> bool:
    """A new line that names both copies says how they relate, and may not hold in the other."""
    added = set(newer.lines) - set(stale.lines)
    return any(newer.path in line and stale.path in line for line in added)


def _is_a_pointer(lines: list[str]) -> bool:
    """Stubs that send the reader to another file are alike without being copies."""
    text = "\n".join(lines).strip()
    return len(text) < 300 and bool(OWN_NAME.search(text) or text.startswith("@"))


def _are_close(first: Source, second: Source) -> bool:
    """They differ, but neither was rewritten or turned into a pointer to the other."""
    for one, other in ((first, second), (second, first)):
        name = posixpath.basename(other.path)
        if name in one.text and name not in other.text and len(one.text) * 2 < len(other.text):
            return False
        if re.search(rf"^@\S*{re.escape(name)}", one.text, re.MULTILINE):
            return False
    if compared_lines(first) == compared_lines(second):
        return False
    lines = [set(filter(None, compared_lines(each))) for each in (first, second)]
    shorter = min(map(len, lines))
    return shorter <= 2 or len(lines[0] & lines[1]) * 2 >= shorter


def _last_agreement(
    first: Source, second: Source, context: Context
) -> tuple[str, list[str]] | None:
    """When the two were last identical, and what they said then."""
    paths, history = (first.path, second.path), context.history
    states: list[tuple[str, Snapshot | None]] = []
    if change := context.change:
        if not any(change.base.is_link(change.old_path(path)) for path in paths):
            states = [("before this change", BaseSnapshot(change))]
    elif not context.is_base:
        commits = history.commits_touching(*paths, limit=MAX_COMMITS)
        states = [(f"at {commit[:7]}", history.at(commit)) for commit in commits]
    for since, state in states:
        one, other = (state.try_read(path) if state else None for path in paths)
        if one and other and compared_lines(one) == compared_lines(other) and one.text.strip():
            return since, compared_lines(one)
    return None


def _edits(stale: Source, newer: Source) -> tuple[Edit, ...]:
    from difflib import SequenceMatcher

    old, new = compared_lines(stale), compared_lines(newer)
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
