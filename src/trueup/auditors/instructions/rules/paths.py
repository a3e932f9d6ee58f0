"""Paths that the text mentions."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from trueup.auditors.instructions.absence import Diagnosis
from trueup.auditors.instructions.mentions import Form
from trueup.auditors.instructions.spelling import respell, respell_from
from trueup.model import Fix, Problem, Severity, rule


@rule("instructions/stale-path", Severity.IMPORTANT)
def stale_path(diagnoses: Sequence[Diagnosis]) -> Iterator[Problem]:
    """A path that the instructions name was moved or deleted.

    An agent sent there wastes its turn, or creates the file again. The finding is minor when the
    name could as well mean another file.
    """
    for found in diagnoses:
        if found.fault in ("stale", "displaced"):
            yield _problem(found, _what_happened(found))


@rule("instructions/wrong-case", Severity.IMPORTANT)
def wrong_case(diagnoses: Sequence[Diagnosis]) -> Iterator[Problem]:
    """A path is written in another letter case than the file has.

    It opens on macOS and Windows, and fails on Linux, where hosted agents run.
    """
    for found in diagnoses:
        if found.fault == "case":
            text = found.absence.mention.text
            yield _problem(found, f"`{text}` is spelled `{found.right}` in the repository")


@rule("instructions/missing-path", Severity.MINOR)
def missing_path(diagnoses: Sequence[Diagnosis]) -> Iterator[Problem]:
    """A path doesn't exist, although its folder does, and history doesn't know it.

    It may be a slip of the pen, or a file that was never committed. Examples, placeholders,
    ignored files, and files that the text says to create are left alone.
    """
    for found in diagnoses:
        if found.fault == "missing":
            folder, name = posixpath.split(found.place)
            where = f"`{folder}/`" if folder else "the root"
            text = found.absence.mention.text
            yield _problem(found, f"`{text}` does not exist: {where} has no `{name}`")


def _what_happened(found: Diagnosis) -> str:
    mention, fate = found.absence.mention, found.fate
    if fate is None:
        return f"this file moved, so `{mention.text}` no longer leads to `{found.right}`"
    if "*" in found.place and not found.right:
        return f"`{mention.text}` matches nothing now: {fate.describe(fate.path)}"
    if mention.form is Form.DRAWING or (mention.is_bare and "/" in fate.path):
        return fate.describe(fate.path)
    return fate.describe(mention.text, found.right)


def _problem(found: Diagnosis, message: str) -> Problem:
    mention = found.absence.mention
    span = found.absence.page.span(mention.start, mention.end)
    text = _rewritten(found, found.right) if found.right else None
    severity = None if found.certain else Severity.MINOR
    return Problem(span, mention.text, message, Fix.replace(span, text) if text else None, severity)


def _rewritten(found: Diagnosis, new: str) -> str | None:
    mention, old = found.absence.mention, found.place
    text = respell(mention.text, old, new)
    if mention.form is Form.DRAWING:
        # An entry can be renamed, but it takes a person to draw it under another parent.
        parent = old[: -len(mention.text.strip("/"))]
        return text if new.startswith(parent) and " " not in new else None
    if found.fault == "displaced":
        text = respell_from(mention.text, found.absence.page.doc.folder, new)
    elif old in found.absence.starts and (mention.is_anchored or mention.text.startswith("..")):
        text = respell_from(mention.text, found.absence.starts[old], new)
    if "`" in text or (" " in text and mention.form is not Form.SPAN):
        return None
    return text
