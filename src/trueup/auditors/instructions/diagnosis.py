"""Why a mentioned path isn't there, if that is a fault at all."""

import posixpath
import re
from collections.abc import Iterator

from trueup.auditors.instructions.cues import is_placeholder
from trueup.auditors.instructions.mentions import Markup
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.reasons import Reasons
from trueup.auditors.instructions.spelling import real_case
from trueup.auditors.instructions.staleness import stale, stale_pattern
from trueup.auditors.instructions.unresolved import Diagnosis, UnresolvedPath
from trueup.facts.agent_files import is_prose
from trueup.facts.definitions import is_source
from trueup.model import Severity

_UNTRACKED = re.compile(
    # Output.
    r"(?:^|/)(?:node_modules|dist|build|target|out|coverage|\.?tmp|\.git|\.?venv|generated)(?:/|$)"
    # Files that each developer keeps to themselves.
    r"|\.local(?:\.|$)|(?:^|/)\.env|\.(?:log|lock|pid)$"
    # Where a tool would look for settings, whether or not this repository has any.
    r"|^\.(?!github/)\w+/(?:[^/]+|hooks/.*)$"
)
# Where a `cd` may have left the repository.
_UNKNOWN_FOLDER = re.compile(r"[/~]|.*[$<{]")
_NOT_WRONG_CASE = Reasons[UnresolvedPath, str, str](
    loose_word=lambda p, place, real: p.is_loose and (p.mention.is_bare or not p.is_file),
    plain_word=lambda p, place, real: p.mention.is_bare and not (p.is_file or p.mention.pinned),
    has_namesake=lambda p, place, real: p.has_namesake,
    other_project=lambda p, place, real: not p.is_ours(place) or p.doc.is_template,
    both_named=lambda p, place, real: _names_both(p, real),
    # A page about `WARP.md` is called warp.md.
    its_own_name=lambda p, place, real: real == p.doc.path and p.mention.is_bare,
    ignored=lambda p, place, real: p.page.tree.is_ignored(place),
    excused=lambda p, place, real: p.words.hints("example", "elsewhere") or p.need_not_exist,
    compared=lambda p, place, real: p.words.says("alternative") or p.words.hints("denied"),
)
_NOT_MISSING = Reasons[UnresolvedPath, str](
    old_text=lambda p, place: p.untouched,
    no_such_folder=lambda p, place: not place,
    shows_an_import=lambda p, place: p.doc.text[p.mention.start - 1] == "@",
    route_or_sample=lambda p, place: p.is_from_root or p.mention.markup is Markup.SAMPLE,
    unknown_folder=lambda p, place: any(map(_UNKNOWN_FOLDER.match, p.mention.bases)),
    not_plainly_a_path=lambda p, place: not _is_plainly_a_path(p),
    names_another=lambda p, place: p.has_namesake or p.is_implied,
    other_project=lambda p, place: p.doc.is_template or not p.is_ours(place),
    outside_skill=lambda p, place: p.page.is_for_any_project and place not in p.places[:2],
    never_tracked=lambda p, place: _UNTRACKED.search(p.mention.path),
    part_of_a_pattern=lambda p, place: p.mention.is_partial,
    placeholder=lambda p, place: is_placeholder(p.mention.path),
    excused=lambda p, place: p.words.excuses() or p.words.tells_of_the_past() or p.need_not_exist,
    not_taken_for_alive=lambda p, place: not p.is_taken_for_alive,
    dated_record=lambda p, place: p.words.is_a_record,
    ignored=lambda p, place: any(map(p.page.tree.is_ignored, p.places)),
    empty_folder=lambda p, place: not p.is_file and not _holds_code(p, posixpath.dirname(place)),
    other_case=lambda p, place: real_case(p.page.tree, place),
    once_existed=lambda p, place: p.page.history.find_removal(place),
    generated_page=lambda p, place: _is_generated(p),
    named_by_code=lambda p, place: p.is_named_by_code,
)


def diagnose(page: Page) -> Iterator[Diagnosis]:
    # A word in a code span is also read as part of a command, which knows more of it.
    readings = {(each.start, each.is_partial and each.path): each for each in page.mentions}
    faulted = set()
    for mention in readings.values():
        is_due = mention.start not in faulted and page.is_wanted(mention.text)
        if is_due and (path := UnresolvedPath.of(page, mention)):
            if found := _diagnosis(path):
                faulted.add(mention.start)
                yield found
            elif path.reason:
                page.pass_over(mention.start, mention.end, path.reason)


def _diagnosis(path: UnresolvedPath) -> Diagnosis | None:
    if "*" in path.mention.path:
        return stale_pattern(path)
    return _displaced(path) or _wrong_case(path) or stale(path) or _missing(path)


def _names_both(path: UnresolvedPath, real: str) -> bool:
    """A sentence that gives both spellings compares them, and a skill lists places to look."""
    right = (each for each in path.page.mentions if f"/{real}".endswith(f"/{each.path}"))
    for each in right:
        start, end = sorted((each.start, path.mention.start))
        is_one_sentence = not re.search(r"[.!?]\s|\n\s*[^a-z(`\s]", path.doc.text[start:end])
        if (each.block is path.mention.block and is_one_sentence) or not path.doc.kind.standing:
            return True
    return False


def _displaced(path: UnresolvedPath) -> Diagnosis | None:
    mention = path.mention
    is_relative = mention.text.startswith(".") and "/" in mention.text and not mention.bases
    meant = path.page.meant_before_move(mention.path) if is_relative else None
    return Diagnosis("displaced", path, path.places[0], meant) if meant else None


def _wrong_case(path: UnresolvedPath) -> Diagnosis | None:
    for place in path.places:
        if real := real_case(path.page.tree, place):
            if _NOT_WRONG_CASE.dismiss(path, place, real):
                return None
            # A skill that is published may mean a file of its user's project.
            is_own = not path.doc.published or real.startswith(path.doc.bundle or "")
            severity = None if path.is_file_or_folder and is_own else Severity.MINOR
            return Diagnosis("case", path, place, real, severity=severity)
    return None


def _missing(path: UnresolvedPath) -> Diagnosis | None:
    place = next((p for p in path.places if path.page.tree.is_folder(posixpath.dirname(p))), "")
    return None if _NOT_MISSING.dismiss(path, place) else Diagnosis("missing", path, place)


def _holds_code(path: UnresolvedPath, folder: str) -> bool:
    """Git keeps no empty folder, and outside the code many wait for their first file."""
    return any(map(is_source, path.page.tree.under(folder)))


def _is_generated(path: UnresolvedPath) -> bool:
    from trueup.facts.file_kinds import FileKinds, Role

    kinds = FileKinds(path.page.tree, (), path.page.context.is_excluded)
    return kinds.role(path.doc.path) is Role.GENERATED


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
