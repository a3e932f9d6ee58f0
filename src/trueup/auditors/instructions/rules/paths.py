"""Paths that the text mentions."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from trueup.auditors.instructions.diagnosis import Diagnosis
from trueup.auditors.instructions.mentions import Form, Mention
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.spelling import respell
from trueup.model import Fix, Problem, Severity, rule
from trueup.text.globs import literal_folder, matches_any_path


@rule("instructions/stale-path", Severity.IMPORTANT)
def stale_path(page: Page, diagnoses: Sequence[Diagnosis]) -> Iterator[Problem]:
    """A path that the instructions name was moved or deleted.

    An agent sent there wastes its turn, or creates the file again. The finding is minor when the
    name could as well mean another file.
    """
    for found in diagnoses:
        if fate := found.fate:
            mention = found.mention
            successor = _moved_pattern(page, found) if "*" in found.place else fate.successor
            message = fate.describe(mention.text, successor)
            if "*" in found.place and not successor:
                message = f"`{mention.text}` matches nothing now: {fate.describe(fate.path)}"
            elif mention.form is Form.DRAWING or (mention.is_bare and "/" in fate.path):
                message = fate.describe(fate.path)
            severity = None if found.certain else Severity.MINOR
            yield _problem(page, found, message, successor, severity)


@rule("instructions/wrong-case", Severity.IMPORTANT)
def wrong_case(page: Page, diagnoses: Sequence[Diagnosis]) -> Iterator[Problem]:
    """A path is written in another letter case than the file has.

    It opens on macOS and Windows, and fails on Linux, where hosted agents run.
    """
    for found in diagnoses:
        if found.real:
            message = f"`{found.mention.text}` is spelled `{found.real}` in the repository"
            severity = None if found.certain else Severity.MINOR
            yield _problem(page, found, message, found.real, severity)


@rule("instructions/missing-path", Severity.MINOR)
def missing_path(page: Page, diagnoses: Sequence[Diagnosis]) -> Iterator[Problem]:
    """A path doesn't exist, although its folder does, and history doesn't know it.

    It may be a slip of the pen, or a file that was never committed. Examples, placeholders,
    ignored files, and files that the text says to create are left alone.
    """
    for found in diagnoses:
        if found.fault == "missing":
            folder, name = posixpath.split(found.place)
            where = f"`{folder}/`" if folder else "the root"
            message = f"`{found.mention.text}` does not exist: {where} has no `{name}`"
            yield _problem(page, found, message, None, None)


def _problem(
    page: Page, found: Diagnosis, message: str, new: str | None, severity: Severity | None
) -> Problem:
    mention = found.mention
    span = page.span(mention.start, mention.end)
    text = _rewritten(page, mention, found.place, new) if new else None
    return Problem(span, mention.text, message, Fix.replace(span, text) if text else None, severity)


def _rewritten(page: Page, mention: Mention, old: str, new: str) -> str | None:
    text = respell(mention.text, old, new)
    if mention.form is Form.DRAWING:
        # An entry can be renamed, but it takes a person to draw it under another parent.
        parent = old.lower().removesuffix(mention.text.strip("/").lower())
        inside = new.startswith(old[: len(parent)]) and " " not in new
        return text if inside else None
    if "`" in text or (" " in text and mention.form is not Form.SPAN):
        return None
    return text


def _moved_pattern(page: Page, found: Diagnosis) -> str | None:
    """The pattern with its folder changed to where its files went, if it matches there."""
    fate, folder = found.fate, literal_folder(found.place)
    if not fate or not fate.successor:
        return None
    inner = fate.path[len(folder) :]
    if not fate.successor.endswith(inner):
        return None
    pattern = fate.successor.removesuffix(inner) + found.place[len(folder) :]
    return pattern if matches_any_path(pattern, page.tree.paths) else None
