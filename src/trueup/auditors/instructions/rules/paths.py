"""Paths that the text mentions."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.mentions import Markup, PathRef
from trueup.auditors.instructions.path_doubts import PathDoubts, changes_a_stated_case
from trueup.auditors.instructions.quoting import quoted_in_place
from trueup.auditors.instructions.spelling import respell, respell_from
from trueup.auditors.instructions.survey import Survey
from trueup.auditors.instructions.unresolved import Diagnosis
from trueup.model import Fix, Problem, Severity


@Survey.rule("instructions/stale-path", Severity.IMPORTANT, inputs.TEXT_AND_PATHS)
def stale_path(survey: Survey) -> Iterator[Problem]:
    """A path that the instructions name was moved or deleted.

    An agent sent there wastes its turn, or creates the file again. The finding is minor when the
    name could as well mean another file.
    """
    doubts = PathDoubts(survey.inquiry)
    for found in survey.diagnoses:
        if found.fault in ("stale", "displaced"):
            problem = _problem(found, _what_happened(found))
            removal = None if found.severity is Severity.MINOR else found.removal
            if removal and doubts.apply_to(found.path, removal):
                problem = replace(problem, severity=Severity.MINOR)
            yield problem


@Survey.rule(
    "instructions/wrong-case", Severity.IMPORTANT, (*inputs.TEXT_AND_PATHS, inputs.added_paths)
)
def wrong_case(survey: Survey) -> Iterator[Problem]:
    """A path is written in another letter case than the file has.

    It opens on macOS and Windows, and fails on Linux, where hosted agents run.
    """
    for found in survey.diagnoses:
        if found.fault == "case":
            text = found.path.mention.text
            yield _problem(found, f"`{text}` is spelled `{found.right}` in the repository")


@Survey.rule("instructions/missing-path", Severity.MINOR, inputs.TEXT_AND_PATHS)
def missing_path(survey: Survey) -> Iterator[Problem]:
    """A path doesn't exist, although its folder does, and history doesn't know it.

    It may be a slip of the pen, or a file that was never committed. Examples, placeholders,
    ignored files, and files that the text says to create are left alone.
    """
    for found in survey.diagnoses:
        if found.fault == "missing":
            folder, name = posixpath.split(found.place)
            where = f"`{folder}/`" if folder else "the root"
            text = found.path.mention.text
            yield _problem(found, f"`{text}` does not exist: {where} has no `{name}`")


def _what_happened(found: Diagnosis) -> str:
    mention, removal = found.path.mention, found.removal
    if removal is None:
        return f"this file moved, so `{mention.text}` no longer leads to `{found.right}`"
    if "*" in found.place and not found.right:
        return f"`{mention.text}` matches nothing now: {removal.describe(removal.path)}"
    is_a_choice = "{" in mention.text
    if is_a_choice or mention.markup is Markup.DRAWING or (mention.is_bare and "/" in removal.path):
        return removal.describe(removal.path)
    return removal.describe(mention.text, found.right)


def _problem(found: Diagnosis, message: str) -> Problem:
    mention = found.path.mention
    span = found.path.page.span(mention.start, mention.end)
    text = _rewritten(found, found.right) if found.right else None
    is_sample = found.right and changes_a_stated_case(found.path, found.right)
    caveat = "Check that the new name has the letter case that this line asks for."
    fix = Fix.replace(span, text, caveat if is_sample else None) if text else None
    cause = found.path.page.cause_of(found.removal) if found.removal else ""
    return Problem(span, mention.text, message, fix, found.severity, cause=cause).since(
        found.removal
    )


def _rewritten(found: Diagnosis, new: str) -> str | None:
    mention, old = found.path.mention, found.place
    if "{" in mention.text:
        return _with_choice_renamed(mention, respell(mention.path, old, new))
    text = respell(mention.text, old, new)
    if mention.markup is Markup.DRAWING:
        # An entry can be renamed, but it takes a person to draw it under another parent.
        parent = old[: -len(mention.text.strip("/"))]
        return text if new.startswith(parent) and " " not in new else None
    if found.fault == "displaced":
        text = respell_from(mention.text, found.path.page.doc.folder, new)
    elif old in found.path.starts and (mention.is_anchored or mention.text.startswith("..")):
        text = respell_from(mention.text, found.path.starts[old], new)
    return None if "`" in text else quoted_in_place(text, mention, found.path.page)


def _with_choice_renamed(mention: PathRef, new: str) -> str | None:
    """`a/{b,c}.md` can follow `b.md` to a new name, but not to another folder."""
    head, choices, tail = re.split("[{}]", mention.text)
    pattern = f"{re.escape(head.removeprefix('./'))}([\\w.-]+){re.escape(tail)}"
    was, now = (re.fullmatch(pattern, path) for path in (mention.path, new))
    if not was or not now:
        return None
    mended = re.sub(rf"(?<![^, ]){re.escape(was[1])}(?![^,])", now[1], choices)
    return f"{head}{{{mended}}}{tail}"
