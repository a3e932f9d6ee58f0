"""Whether a mention meant a path that was then moved or deleted."""

from __future__ import annotations

import re

from trueup.auditors.instructions.absence import Absence, Diagnosis
from trueup.auditors.instructions.mentions import Form, has_extension
from trueup.auditors.instructions.page import names
from trueup.facts import agent_files
from trueup.facts.definitions import is_source
from trueup.facts.foreign import is_foreign
from trueup.repo.history import Removal
from trueup.text.globs import GlobError, literal_folder, matches_any_path

# Names that any project has, so a mention rarely means one particular file.
_COMMON_NAME = re.compile(
    r"(?:index|main|mod|lib|app|page|layout|route|setup|config|types|utils|test|__init__|conftest)\."
    r"|.*\.config\.",
)
_INCIDENTAL = re.compile(r"(?:^|/)(?:examples?|samples?|templates?|e2e|demos?|playground)/")
# A file that became its own template still has its place, in each developer's checkout.
_TEMPLATE_ENDING = re.compile(r"[._-](?:example|sample|template|dist)\b")


def stale(absence: Absence) -> Diagnosis | None:
    fate = _fate(absence)
    if not fate or absence.page.tree.is_ignored(fate.path) or _is_accounted_for(absence, fate):
        return None
    page, mention = absence.page, absence.mention
    earlier = page.history.text_before(fate, page.doc.path)
    if page.had_line(earlier, mention.start):
        certain = _certainty(absence, fate, unchanged=True)
    elif absence.words.tells_of_the_past():
        certain = None
    elif names(earlier, mention.text):
        certain = _certainty(absence, fate, unchanged=False)
    else:
        certain = _certainty_in_hindsight(absence, fate)
    if certain is None:
        return None
    return Diagnosis("stale", absence, fate.path, fate, fate.successor, certain)


def _fate(absence: Absence) -> Removal | None:
    mention, history = absence.mention, absence.page.history
    is_file, is_weak = has_extension(mention.path), mention.form in (Form.PROSE, Form.SAMPLE)
    if is_weak and mention.is_bare and not (is_file or mention.is_folder):
        return None
    # From the root, it is more often a route or a container's path.
    if mention.text[0] == "/" and not (is_file or (mention.is_folder and not mention.is_bare)):
        return None
    # A commit pays for the walk through history only where that could yield a finding.
    recent_only = absence.untouched or bool(
        absence.page.context.change
        and ((is_weak and not is_file) or absence.has_namesake or absence.words.excuses())
    )
    if fate := history.find_removal(*absence.places, recent_only=recent_only):
        return fate
    if is_weak or mention.pinned or mention.text[0] == "/" or (mention.is_bare and not is_file):
        return None
    if absence.has_namesake or absence.is_implied or absence.page.doc.is_template:
        return None
    if absence.page.doc.published and absence.page.doc.bundle and not absence.page.is_grounded:
        return None
    former = history.ending_in(absence.tail, recent_only=recent_only)
    former = [p for p in former if not (is_foreign(p) or _INCIDENTAL.search(p))]
    return history.find_removal(*former[:20], recent_only=recent_only)


def _is_accounted_for(absence: Absence, fate: Removal) -> bool:
    """Whether the text is as true without the path."""
    if absence.words.says("gone") or absence.words.is_under("removals"):
        return True
    if fate.successor is None:
        return absence.need_not_exist or "generated" in fate.path.split("/")
    return _TEMPLATE_ENDING.sub("", fate.successor) == fate.path


def _certainty(absence: Absence, fate: Removal, unchanged: bool) -> bool | None:
    """For a mention that was written while the path existed.

    True if it surely meant that path, False if it likely did, and None if it didn't.
    """
    mention, words, doc = absence.mention, absence.words, absence.page.doc
    exact = fate.path in absence.starts
    if not absence.is_ours(fate.path) and (doc.describes_another_project or not exact):
        return None
    if absence.has_namesake and (not unchanged or words.hints("each")):
        return None
    if not fate.successor and (
        words.says("pattern") or (mention.is_folder and words.says("filled"))
    ):
        return False
    if mention.is_bare:
        return _certainty_of_name(absence, fate, exact)
    return not absence.has_namesake or fate.successor is not None or fate.path.count("/") > 1


def _certainty_of_name(absence: Absence, fate: Removal, exact: bool) -> bool | None:
    """The same for a name without a folder."""
    mention, words, standing = absence.mention, absence.words, absence.page.doc.kind.standing
    is_run = mention.form is Form.COMMAND or mention.text.startswith("./")
    if words.hints("elsewhere") and not is_run:
        return None
    if absence.has_namesake and not is_run:
        # A file's name is still true of a file that only moved.
        return bool(fate.successor) if mention.is_folder else None
    if words.says("alternative") and not fate.successor:
        return None
    if words.hints("example") and not (fate.successor and standing):
        return False if is_source(fate.path) else None
    if agent_files.classify(mention.path) and mention.form is Form.PROSE:
        return False
    return exact or (is_source(fate.path) and not _COMMON_NAME.match(mention.path))


def _certainty_in_hindsight(absence: Absence, fate: Removal) -> bool | None:
    """The same for text that was written, or came to this file, when the path was gone already."""
    mention, doc = absence.mention, absence.page.doc
    if mention.form is Form.SAMPLE or mention.text[0] == "/" or doc.is_template:
        return None
    if absence.has_namesake or absence.is_implied or not absence.is_ours(fate.path):
        return None
    if absence.words.excuses():
        return None
    if mention.is_bare and not mention.pinned:
        is_distinctive = mention.form is Form.SPAN and re.match(r"\w*[a-z][A-Z_-]", mention.path)
        return (
            False if is_distinctive and doc.kind.standing and has_extension(mention.path) else None
        )
    is_plain = has_extension(mention.path) or mention.pinned or mention.form is Form.SPAN
    is_run = doc.kind.standing and mention.form is Form.COMMAND
    return fate.path in absence.starts and (is_plain or is_run)


def stale_pattern(absence: Absence) -> Diagnosis | None:
    """A pattern under a named folder, which matched files that are now gone."""
    page, mention = absence.page, absence.mention
    if not literal_folder(mention.path) or mention.form in (Form.PROSE, Form.SAMPLE):
        return None
    try:
        for place in absence.places:
            if fate := _fate_of_pattern(absence, place):
                if page.doc.describes_another_project or _is_accounted_for(absence, fate):
                    return None
                if names(page.history.text_before(fate, page.doc.path), mention.text):
                    certain = bool(fate.successor) or fate.path == literal_folder(place)
                    moved = _moved_pattern(absence, place, fate)
                    return Diagnosis("stale", absence, place, fate, moved, certain)
    except GlobError:
        return None
    return None


def _fate_of_pattern(absence: Absence, place: str) -> Removal | None:
    tree, history, folder = absence.page.tree, absence.page.history, literal_folder(place)
    former = history.removed_under(folder, recent_only=absence.untouched) if folder else []
    if not former or _covers(place, tree.under(folder)) or not _covers(place, former):
        return None
    # As with a plain path, it may start from a folder further down.
    top = absence.tail.partition("/")[0]
    others = [path for each in tree.named(top) for path in tree.under(each)]
    matched = next(path for path in former if _covers(place, [path]))
    if _covers(f"**/{absence.tail}", others) or tree.is_ignored(matched):
        return None
    return history.find_removal(folder, matched, recent_only=absence.untouched)


def _moved_pattern(absence: Absence, pattern: str, fate: Removal) -> str | None:
    """The pattern with its folder changed to where its files went, if it matches there."""
    folder = literal_folder(pattern)
    inner = fate.path[len(folder) :]
    if not fate.successor or not fate.successor.endswith(inner):
        return None
    moved = fate.successor.removesuffix(inner) + pattern[len(folder) :]
    return moved if _covers(moved, absence.page.tree.paths) else None


def _covers(pattern: str, paths: list[str]) -> bool:
    return matches_any_path(pattern, paths) or matches_any_path(f"{pattern}/**", paths)
