"""Why a mentioned path isn't there, if that is a fault at all."""

import posixpath
import re
from collections.abc import Iterator

from trueup.auditors.instructions.cues import is_placeholder
from trueup.auditors.instructions.mentions import Markup
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.spelling import real_case
from trueup.auditors.instructions.staleness import stale, stale_pattern
from trueup.auditors.instructions.unresolved import Diagnosis, Reasons, UnresolvedPath
from trueup.facts.agent_files import is_prose
from trueup.model import Severity

_UNTRACKED = re.compile(
    # Output.
    r"(?:^|/)(?:node_modules|dist|build|target|out|coverage|\.?tmp|\.git|\.?venv|generated)(?:/|$)"
    # Files that each developer keeps to themselves.
    r"|\.local(?:\.|$)|(?:^|/)\.env|\.(?:log|lock|pid)$"
    # Where a tool would look for settings, whether or not this repository has any.
    r"|^\.(?!github/)\w+/(?:[^/]+|hooks/.*)$"
)
_NOT_WRONG_CASE = Reasons[UnresolvedPath, str, str](
    loose_word=lambda p, place, real: p.is_loose and (p.mention.is_bare or not p.is_file),
    plain_word=lambda p, place, real: p.mention.is_bare and not (p.is_file or p.mention.pinned),
    has_namesake=lambda p, place, real: p.has_namesake,
    other_project=lambda p, place, real: not p.is_ours(place) or p.doc.is_template,
    # A skill that gives both spellings lists places to look.
    both_named=lambda p, place, real: real in p.page.mentions_by_path and not p.doc.kind.standing,
    ignored=lambda p, place, real: p.page.tree.is_ignored(place),
    excused=lambda p, place, real: p.words.hints("example", "elsewhere") or p.need_not_exist,
    compared=lambda p, place, real: p.words.says("alternative", "contrast"),
)
_NOT_MISSING = Reasons[UnresolvedPath, str](
    old_text=lambda p, place: p.untouched,
    shows_an_import=lambda p, place: p.doc.text[p.mention.start - 1] == "@",
    route_or_sample=lambda p, place: p.is_from_root or p.mention.markup is Markup.SAMPLE,
    not_plainly_a_path=lambda p, place: not _is_plainly_a_path(p),
    names_another=lambda p, place: p.has_namesake or p.is_implied,
    other_project=lambda p, place: p.doc.is_template or not p.is_ours(place),
    outside_skill=lambda p, place: p.page.is_for_any_project and place not in p.places[:2],
    never_tracked=lambda p, place: _UNTRACKED.search(p.mention.path),
    placeholder=lambda p, place: is_placeholder(p.mention.path),
    excused=lambda p, place: p.words.excuses() or p.words.tells_of_the_past() or p.need_not_exist,
    ignored=lambda p, place: any(map(p.page.tree.is_ignored, p.places)),
    once_existed=lambda p, place: p.page.history.find_removal(place),
)


def diagnose(page: Page) -> Iterator[Diagnosis]:
    for mention in {each.start: each for each in page.mentions}.values():
        if page.is_wanted(mention.text) and (path := UnresolvedPath.of(page, mention)):
            if "*" in mention.path:
                found = stale_pattern(path)
            else:
                found = _displaced(path) or _wrong_case(path) or stale(path) or _missing(path)
            if found:
                yield found


def _displaced(path: UnresolvedPath) -> Diagnosis | None:
    mention = path.mention
    is_relative = mention.text.startswith(".") and "/" in mention.text and not mention.bases
    meant = path.page.meant_before_move(mention.path) if is_relative else None
    return Diagnosis("displaced", path, path.places[0], meant) if meant else None


def _wrong_case(path: UnresolvedPath) -> Diagnosis | None:
    for place in path.places:
        if real := real_case(path.page.tree, place):
            if _NOT_WRONG_CASE.first(path, place, real):
                return None
            severity = None if path.is_file_or_folder else Severity.MINOR
            return Diagnosis("case", path, place, real, severity=severity)
    return None


def _missing(path: UnresolvedPath) -> Diagnosis | None:
    place = next((p for p in path.places if path.page.tree.is_folder(posixpath.dirname(p))), "")
    if reason := _NOT_MISSING.first(path, place) if place else "no_such_folder":
        mention = path.mention
        path.page.context.pass_over(
            path.page.span(mention.start, mention.end), mention.text, reason
        )
        return None
    return Diagnosis("missing", path, place)


def _is_plainly_a_path(path: UnresolvedPath) -> bool:
    mention = path.mention
    if mention.markup is Markup.DRAWING:
        return mention.pinned and path.is_file_or_folder
    if mention.path.startswith("../") and "/" not in path.tail and not is_prose(path.tail):
        return False  # As likely as not, it is a sibling checkout.
    if mention.is_bare:
        return mention.path.endswith(".md") and path.doc.kind.standing and path.words.says("cited")
    is_deep = mention.markup is Markup.SPAN and mention.path.count("/") >= 2
    return path.is_file or mention.text.endswith("/") or is_deep
