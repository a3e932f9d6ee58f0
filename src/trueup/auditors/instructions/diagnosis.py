"""Why a mentioned path isn't there, if that is a fault at all."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from trueup.auditors.instructions.absence import Absence, Diagnosis
from trueup.auditors.instructions.cues import is_placeholder
from trueup.auditors.instructions.mentions import Form, has_extension
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.spelling import real_case
from trueup.auditors.instructions.staleness import stale, stale_pattern
from trueup.facts.agent_files import is_prose

_UNTRACKED = re.compile(
    # Output.
    r"(?:^|/)(?:node_modules|dist|build|target|out|coverage|\.?tmp|\.git|\.?venv|generated)(?:/|$)"
    # Files that each developer keeps to themselves.
    r"|\.local(?:\.|$)|(?:^|/)\.env|\.(?:log|lock|pid)$"
    # Where a tool would look for settings, whether or not this repository has any.
    r"|^\.(?!github/)\w+/(?:[^/]+|hooks/.*)$"
)


def diagnose(page: Page) -> Iterator[Diagnosis]:
    for mention in {each.start: each for each in page.mentions}.values():
        if page.is_wanted(mention.text) and (absence := Absence.of(page, mention)):
            tests = (stale_pattern,) if "*" in mention.path else _TESTS
            if found := next(filter(None, (test(absence) for test in tests)), None):
                yield found


def _displaced(absence: Absence) -> Diagnosis | None:
    mention = absence.mention
    meant = mention.text.startswith(".") and absence.page.meant_before_move(mention.path)
    if not meant or "/" not in mention.text or mention.bases:
        return None
    return Diagnosis("displaced", absence, absence.places[0], right=meant)


def _wrong_case(absence: Absence) -> Diagnosis | None:
    mention, page = absence.mention, absence.page
    is_file = has_extension(mention.path)
    if mention.form in (Form.PROSE, Form.SAMPLE) and (mention.is_bare or not is_file):
        return None
    if mention.is_bare and not is_file and not mention.pinned:
        return None
    place, real = next(
        ((each, real) for each in absence.places if (real := real_case(page.tree, each))), ("", "")
    )
    if not real or absence.has_namesake or not absence.is_ours(place) or page.doc.is_template:
        return None
    # A skill that gives both spellings lists places to look.
    if real in page.mentions_by_path and not page.doc.kind.standing:
        return None
    words = absence.words
    if page.tree.is_ignored(place) or words.hints("example", "elsewhere") or absence.need_not_exist:
        return None
    if words.says("alternative", "contrast"):
        return None
    return Diagnosis("case", absence, place, right=real, certain=is_file or mention.is_folder)


def _missing(absence: Absence) -> Diagnosis | None:
    page, path = absence.page, absence.mention.path
    if absence.untouched or not _is_plainly_a_path(absence):
        return None
    place = next((p for p in absence.places if page.tree.is_folder(posixpath.dirname(p))), None)
    if not place or absence.has_namesake or absence.is_implied or page.doc.is_template:
        return None
    if page.doc.published and place not in absence.places[:2] and not page.is_grounded:
        return None
    if _UNTRACKED.search(path) or is_placeholder(path) or not absence.is_ours(place):
        return None
    if absence.words.excuses() or absence.words.tells_of_the_past() or absence.need_not_exist:
        return None
    if any(map(page.tree.is_ignored, absence.places)) or page.history.find_removal(place):
        return None
    return Diagnosis("missing", absence, place)


def _is_plainly_a_path(absence: Absence) -> bool:
    mention, doc = absence.mention, absence.page.doc
    shows_an_import = doc.text[mention.start - 1] == "@"
    if shows_an_import or mention.text[0] == "/" or mention.form is Form.SAMPLE:
        return False
    if mention.form is Form.DRAWING:
        return mention.pinned and (has_extension(mention.path) or mention.is_folder)
    if mention.path.startswith("../") and "/" not in absence.tail and not is_prose(absence.tail):
        return False  # As likely as not, it is a sibling checkout.
    if mention.is_bare:
        return mention.path.endswith(".md") and doc.kind.standing and absence.words.says("cited")
    is_deep = mention.form is Form.SPAN and mention.path.count("/") >= 2
    return has_extension(mention.path) or mention.text.endswith("/") or is_deep


_TESTS = (_displaced, _wrong_case, stale, _missing)
