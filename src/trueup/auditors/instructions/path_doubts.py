"""Why a text may not rely on the removed path that it names. Such a finding is minor.

Some of these questions cost much, so only a finding that would fail a run gets them.
"""

import posixpath
import re
from functools import cache
from itertools import takewhile

from trueup.auditors.instructions.claims.driver import Inquiry
from trueup.auditors.instructions.claims.model import Claim, Setting
from trueup.auditors.instructions.cues import is_placeholder
from trueup.auditors.instructions.directory_trees import drawn_entries
from trueup.auditors.instructions.mentions import Markup, PathRef, has_extension
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.shell import UNLABELLED
from trueup.auditors.instructions.unresolved import UnresolvedPath
from trueup.facts.definitions import is_source
from trueup.facts.file_kinds import is_test
from trueup.repo.history import Removal
from trueup.repo.tree import join

# Projects share `src` and `page.tsx`, but hardly a name of two words.
_ONE_WORD = re.compile(r"[\W_]*(?:[A-Z]?[a-z]+|[A-Z]+)_*(?:\.\w+)*")
_LETTER_CASE = re.compile(r"\b(?:kebab|snake|camel|pascal)[ _-]?case", re.IGNORECASE)
_ELISION = re.compile(r"(?m)^[ \t]*(?:\.\.\.|…)[ \t]*$")
_LEAST_UNKNOWN = 3
_MAX_PATHS = 200
_MAX_NAMESAKES = 20


class PathDoubts:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._is_about_other_files = cache(_is_about_other_files)

    def apply_to(self, path: UnresolvedPath, old: Removal) -> bool:
        if _is_in_sample_output(path) or _filters_tests(path) or _is_right_from_nearby(path, old):
            return True
        if not old.successor and (_is_a_result(path) or _shows_a_letter_case(path, old)):
            return True
        # What remains is a match by chance, which a skill's own file or a program never is.
        if _is_in_own_skill(path.page, old.path) or path.mention.markup is Markup.COMMAND:
            return False
        if _is_any_projects_name(path) and self._is_about_other_files(path.page):
            return True
        return self._was_written_ahead(path, old)

    def _was_written_ahead(self, path: UnresolvedPath, old: Removal) -> bool:
        """A name that is older than its file, on a page that nobody edited while that existed.

        A path with a folder is no such guess, and may come from a branch that was merged later.
        """
        page, mention, context = path.page, path.mention, path.page.context
        is_a_name = mention.is_bare and path.is_file and mention.markup is not Markup.DRAWING
        # A change has its base for evidence, and there the name was true.
        is_settled = old.commit and not context.change and not context.is_base
        if not is_a_name or not is_settled or not (timeline := page.history.timeline):
            return False
        history = self._inquiry.history_of(page, timeline)
        claim = Claim(page, mention.block, mention.start, mention.end, mention.path, Setting.SPAN)
        written = max(history.moments_of(claim))
        steps = timeline.steps_touching(old.path, written)
        if all(timeline.steps[step].before[old.path] for step in steps):
            return False
        edits = takewhile(lambda step: step < written, (each.step for each in history.drafts()))
        files = [old.path, *page.history.ending_in(path.tail)[:_MAX_NAMESAKES]]
        return not any(timeline.at(f, moment).blob for moment in (written, *edits) for f in files)


def _is_in_sample_output(path: UnresolvedPath) -> bool:
    """A block of plain text that trails off shows the shape of a result, with any values."""
    block = path.mention.block
    if path.mention.markup is not Markup.SAMPLE or block.language not in UNLABELLED:
        return False
    return bool(_ELISION.search(path.doc.text, block.start, block.end))


def _filters_tests(path: UnresolvedPath) -> bool:
    """A test runner takes a bare name for a part of a path, and another test's path holds it."""
    mention = path.mention
    if mention.markup is not Markup.COMMAND or not mention.is_bare or not is_test(mention.path):
        return False
    is_javascript = mention.path.endswith(("js", "jsx", "ts", "tsx"))
    return is_javascript and any(mention.text in each for each in path.page.tree.paths)


def _is_right_from_nearby(path: UnresolvedPath, old: Removal) -> bool:
    """A name moved into the package of a file that its own passage links to."""
    page, mention = path.page, path.mention
    home, _, name = (old.successor or "").rpartition("/")
    if not home or name != mention.path or mention.markup is not Markup.SPAN:
        return False
    links = (join(page.doc.folder, each.path) for each in page.links if each.block is mention.block)
    return any(each.startswith(f"{home}/") and page.tree.exists(each) for each in links)


def _is_a_result(path: UnresolvedPath) -> bool:
    """A task writes its report anew. Source code that it generates is there to be imported."""
    is_report = path.words.says("produced") and not is_source(path.mention.path)
    return path.is_file and (is_report or path.words.is_under("to_make"))


def _shows_a_letter_case(path: UnresolvedPath, old: Removal) -> bool:
    """A rule for naming files holds without its sample. A whole path is more than a sample."""
    block = path.mention.block
    is_a_name = path.is_file and old.path not in path.starts and block.kind == "text"
    return is_a_name and bool(_LETTER_CASE.search(path.doc.text, block.start, block.end))


def changes_a_stated_case(path: UnresolvedPath, new: str) -> bool:
    """Whether a line gives a rule for naming files, and the new name may break it."""
    source = path.doc.source
    is_renamed = posixpath.basename(new) != posixpath.basename(path.mention.path)
    return is_renamed and bool(_LETTER_CASE.search(source.line(source.line_of(path.mention.start))))


def _is_in_own_skill(page: Page, place: str) -> bool:
    return bool(page.doc.bundle) and place.startswith(f"{page.doc.bundle}/")


def _is_any_projects_name(path: UnresolvedPath) -> bool:
    mention = path.mention
    stands_alone = mention.is_bare or mention.markup is Markup.DRAWING
    return stands_alone and bool(_ONE_WORD.fullmatch(posixpath.basename(mention.path)))


def _is_about_other_files(page: Page) -> bool:
    """Whether a skill, a command or an agent mostly names files that this repository never had."""
    if page.doc.kind.standing:
        return False
    stated = {each.path: each for each in page.mentions if _states_a_path(each)}
    mentions = list(stated.values())[:_MAX_PATHS]
    unknown = [each for each in mentions if _never_existed(page, each)]
    count = sum(1 + _entries_under(page, each) for each in unknown)
    return count >= _LEAST_UNKNOWN and count > len(mentions) - len(unknown)


def _entries_under(page: Page, mention: PathRef) -> int:
    """What is drawn inside a missing folder is no mention of its own."""
    entries = drawn_entries(page.doc.text, mention.block) if mention.is_folder else []
    return sum(mention.text.strip("/") in entry.parents for entry in entries)


def _states_a_path(mention: PathRef) -> bool:
    if mention.markup is Markup.DRAWING:
        return True
    is_marked = mention.markup in (Markup.SPAN, Markup.COMMAND) and has_extension(mention.path)
    return is_marked and "*" not in mention.path and not is_placeholder(mention.path)


def _never_existed(page: Page, mention: PathRef) -> bool:
    path = UnresolvedPath.of(page, mention)
    if not path or path.namesakes:
        return False
    return not page.history.ending_in(path.tail) and not page.history.find_removal(*path.places)
