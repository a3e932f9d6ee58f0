"""Whether a mention meant a path that was then moved or deleted."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from trueup.auditors.instructions.authorship import Wording, wording_since
from trueup.auditors.instructions.configuration.doubts import TEMPLATE_ENDING, may_be_kept_locally
from trueup.auditors.instructions.mentions import Markup, has_extension
from trueup.auditors.instructions.reasons import Reasons
from trueup.auditors.instructions.spelling import moved_folder, respell, through_link
from trueup.auditors.instructions.unresolved import Diagnosis, UnresolvedPath
from trueup.facts.agent_files import classify
from trueup.facts.definitions import is_source
from trueup.facts.foreign import is_foreign
from trueup.model import Severity
from trueup.repo.history import Removal
from trueup.repo.tree import ancestors
from trueup.text.globs import GlobError, literal_folder, matches_any_path

# Names that any project has, so a mention rarely means one particular file.
_COMMON_NAME = re.compile(
    r"(?:index|main|mod|lib|app|page|layout|route|setup|config|types|utils|test|__init__|conftest)\."
    r"|.*\.config\.|package\.json|README|\.gitignore",
)
_INCIDENTAL = re.compile(r"(?:^|/)(?:examples?|samples?|templates?|e2e|demos?|playground)/")
_ARCHIVE = re.compile(r"(?:^|/)_?archived?/")

# Before history is asked.
_NO_PATH = Reasons[UnresolvedPath](
    loose_word=lambda p: p.is_loose and p.mention.is_bare and not p.is_file_or_folder,
    # From the root, it is more often a route or a container's path.
    route=lambda p: p.is_from_root and not p.is_file_or_folder,
    short_route=lambda p: p.is_from_root and p.mention.is_bare and not p.is_file,
)
# A commit pays for the walk through history only where that could yield a finding.
_NO_OLD_FAULT = Reasons[UnresolvedPath](
    loose_word=lambda p: p.is_loose and not p.is_file,
    explained=lambda p: p.has_namesake or p.words.excuses(),
)
_NO_TAIL_OF_A_LONGER_PATH = Reasons[UnresolvedPath](
    place_is_known=lambda p: p.mention.pinned or p.is_from_root,
    too_vague=lambda p: p.is_loose or (p.mention.is_bare and not p.is_file),
    names_another=lambda p: p.is_implied or (p.has_namesake and not _is_alone_at_home(p)),
    other_project=lambda p: p.doc.is_template or (p.doc.bundle and p.page.is_for_any_project),
)
_TRUE_WITHOUT_IT = Reasons[UnresolvedPath, Removal](
    ignored=lambda p, old: may_be_kept_locally(p.page.tree, old),
    called_gone=lambda p, old: p.words.says("gone") or p.words.is_under("removals"),
    dated_record=lambda p, old: p.words.is_a_record or _ARCHIVE.search(p.doc.path),
    # "Use `new.py`, not `old.py`" would come out as nonsense.
    names_its_successor=lambda p, old: _names_successor(p, old),
    need_not_exist=lambda p, old: not old.successor and p.need_not_exist,
    generated=lambda p, old: not old.successor and "generated" in old.path.split("/"),
    # A file that became its own template still has its place, in each developer's checkout.
    became_template=lambda p, old: TEMPLATE_ENDING.sub("", old.successor or "") == old.path,
)

# For a mention that was written while the path existed.
_MEANT_ANOTHER = Reasons[UnresolvedPath, Removal](
    other_project=lambda p, old: p.doc.describes_another_project and not p.is_ours(old.path),
    tail_of_another=lambda p, old: old.path not in p.starts and not p.is_ours(old.path),
    one_of_many=lambda p, old: p.has_namesake and p.words.hints("each"),
    # `packages/<name>/` is as true of the folders that are left.
    loose_prefix=lambda p, old: p.mention.is_partial and p.mention.is_bare and p.has_namesake,
)
# For a deleted path. It may come back, or the text may do without it.
_MAY_NOT_MATTER = Reasons[UnresolvedPath, Removal](
    naming_pattern=lambda p, old: p.words.says("pattern"),
    only_an_example=lambda p, old: (
        not p.mention.is_bare and (p.words.hints("example") or p.words.is_under("example"))
    ),
    emptied_folder=lambda p, old: p.mention.is_folder and p.words.says("filled"),
    # `plans/<name>/`, anywhere on the page, says where the next one goes.
    awaits_the_next=lambda p, old: _has_placeholder_below(p) and _held_only_data(p, old.path),
    # A single word, such as `docs`, is in any code.
    made_by_the_program=lambda p, old: (
        not p.mention.is_bare
        and _held_only_data(p, old.path)
        and (p.is_named_by_code or _lies_in_a_programs_folder(p, old))
    ),
)
# The same, for a name without a folder.
_NAME_MEANT_ANOTHER = Reasons[UnresolvedPath, Removal](
    said_to_be_elsewhere=lambda p, old: p.words.hints("elsewhere"),
    name_lives_on=lambda p, old: p.has_namesake and not p.mention.is_folder and _lives_on(p, old),
)
_NAME_MEANS_NO_ONE_FILE = Reasons[UnresolvedPath, Removal](
    alternative=lambda p, old: not old.successor and p.words.says("alternative"),
    choice_of_names=lambda p, old: p.words.says("alternative") and _is_beside_a_mere_name(p),
    one_in_each_folder=lambda p, old: old.path not in p.starts and _is_under_a_placeholder(p),
    example=lambda p, old: _is_example(p, old),
    agent_file=lambda p, old: p.mention.markup is Markup.PROSE and classify(p.mention.path),
    common_name=lambda p, old: old.path not in p.starts and _is_common(p),
    named_by_code=lambda p, old: _is_distant_data(p, old) and p.is_named_by_code,
)

# For a sentence that was edited when the path was gone already.
_AUTHOR_KNEW = Reasons[UnresolvedPath, Wording](
    names_another=lambda p, wording: p.has_namesake,
    only_its_name=lambda p, wording: wording is Wording.REWRITTEN and _is_a_mere_name(p),
    past_or_denied=lambda p, wording: p.words.doubts(),
    written_after_the_removal=lambda p, wording: (
        not p.is_taken_for_alive and wording is not Wording.TOUCHED_UP
    ),
)
# The same, where the file didn't name the path in its lifetime.
_UNRELATED_IN_HINDSIGHT = Reasons[UnresolvedPath, Removal](
    route_or_sample=lambda p, old: p.is_from_root or p.mention.markup is Markup.SAMPLE,
    names_another=lambda p, old: p.is_implied,
    other_project=lambda p, old: p.doc.is_template or not p.is_ours(old.path),
    excused=lambda p, old: p.words.excuses(),
    common_name=lambda p, old: p.mention.is_bare and not p.mention.pinned and not _stands_out(p),
)


def stale(path: UnresolvedPath) -> Diagnosis | None:
    old = None if _NO_PATH.dismiss(path) else _find_removal(path)
    if not old or _TRUE_WITHOUT_IT.dismiss(path, old):
        return None
    wording = wording_since(old, path.page, path.mention.start, path.mention.end)
    if wording is not Wording.UNCHANGED and _AUTHOR_KNEW.dismiss(path, wording):
        return None
    severity = _in_hindsight(path, old) if wording is Wording.NEW else _severity(path, old)
    if severity and wording is Wording.TOUCHED_UP and not path.is_taken_for_alive:
        severity = Severity.MINOR
    place, right = through_link(path.page.tree, path.places, old)
    if (
        severity
        and right
        and (_is_listed_too(path, right) or _had_other_successors(path, old.path, right))
    ):
        severity, right = Severity.MINOR, None
    return Diagnosis("stale", path, place, right, old, severity) if severity else None


def _names_successor(path: UnresolvedPath, old: Removal) -> bool:
    block, new = path.mention.block, f"/{old.successor}"
    if not old.successor or block.kind == "code":
        return False
    others = (each for each in path.page.mentions if each.block is block and not each.is_partial)
    return any(new.endswith(f"/{each.path}") for each in others if each.path != path.mention.path)


def _is_listed_too(path: UnresolvedPath, new: str) -> bool:
    """A list with both the old place and the new may give the places that a program tries."""
    block = path.mention.block
    if not block.lead or block.kind != "text" or block.plain.strip() != path.mention.text:
        return False
    others = path.page.mentions_by_path.get(new, ())
    return any(each.block.lead is block.lead for each in others)


def _lives_on(path: UnresolvedPath, old: Removal) -> bool:
    """A name is still true of a file that only moved, and of a kind of file."""
    if old.path not in path.starts or len(path.namesakes) > 1 or classify(old.path):
        return True
    is_older = path.page.history.text_before(old, path.namesakes[0])
    return path.namesakes[0] == old.successor or not is_older or _is_common(path)


def _is_beside_a_mere_name(path: UnresolvedPath) -> bool:
    """Whether its passage offers a name that no file has or had, and so tells how to name files."""
    page, own = path.page, path.mention
    beside = (each for each in page.mentions if each.block is own.block and each.is_bare)
    names = {each.path for each in beside if has_extension(each.path)} - {own.path}
    return any(not page.tree.named(name) and not page.history.ending_in(name) for name in names)


def _is_under_a_placeholder(path: UnresolvedPath) -> bool:
    """`spec.json` is no one file on a page that also writes `specs/<feature>/spec.json`."""
    pattern = rf"/(?:<[\w-]+>|\$?{{[\w-]+}}|\$[\dA-Z_]+|\*)/{re.escape(path.mention.path)}"
    return bool(re.search(pattern, path.doc.text))


def _has_placeholder_below(path: UnresolvedPath) -> bool:
    return any(each.is_partial for each in path.page.mentions_by_path[path.mention.path])


def _held_only_data(path: UnresolvedPath, folder: str) -> bool:
    held = path.page.history.removed_under(folder, recent_only=path.untouched)
    return bool(held) and not any(map(is_source, held))


def _lies_in_a_programs_folder(path: UnresolvedPath, old: Removal) -> bool:
    """Code often names only the top of what it writes, and joins the rest at run time."""
    tree, top = path.page.tree, old.path.partition("/")[0]
    if tree.exists(top) or not _held_only_data(path, top):
        return False
    return any(map(is_source, tree.containing(f"{top}/")))


def _had_other_successors(path: UnresolvedPath, old: str, new: str) -> bool:
    """Whether it was the tail of several paths, which went different ways."""
    if old in path.starts:
        return False
    history, new_tail = path.page.history, respell(path.tail, old, new)
    removals = filter(None, map(history.find_removal, history.ending_in(path.tail)[:20]))
    successors = (each.successor for each in removals if each.successor)
    return any(not f"/{each}".endswith(f"/{new_tail}") for each in successors)


def _is_common(path: UnresolvedPath) -> bool:
    return bool(_COMMON_NAME.match(path.mention.path))


def _is_a_mere_name(path: UnresolvedPath) -> bool:
    return path.mention.is_bare and not path.mention.pinned and not path.doc.kind.standing


def _stands_out(path: UnresolvedPath) -> bool:
    is_distinctive = path.is_file and re.match(r"\w*[a-z][A-Z_-]", path.mention.path)
    return bool(is_distinctive) and path.mention.markup is Markup.SPAN and path.doc.kind.standing


def _find_removal(path: UnresolvedPath) -> Removal | None:
    history = path.page.history
    recent_only = path.untouched or bool(path.page.context.change and _NO_OLD_FAULT.first(path))
    exact = history.find_removal(*path.places, recent_only=recent_only)
    if exact or _NO_TAIL_OF_A_LONGER_PATH.first(path):
        return exact or _removed_link(path, recent_only)
    former = history.ending_in(path.tail, recent_only=recent_only)
    if path.has_namesake:
        former = [each for each in former if _was_beside_the_page(path, each, recent_only)]
    former = [each for each in former if not (is_foreign(each) or _INCIDENTAL.search(each))]
    found = history.find_removal(*former[:20], recent_only=recent_only)
    return found or _removed_link(path, recent_only)


def _is_alone_at_home(path: UnresolvedPath) -> bool:
    """Whether its namesakes all belong to other packages than the page."""
    return bool(path.doc.home) and not any(p.startswith(path.doc.home) for p in path.namesakes)


def _was_beside_the_page(path: UnresolvedPath, former: str, recent_only: bool) -> bool:
    """Whether a path started from the page's folder, before that folder was renamed."""
    old_page = former.removesuffix(path.tail) + posixpath.basename(path.doc.path)
    move = path.page.history.find_removal(old_page, recent_only=recent_only)
    return bool(move and move.successor == path.doc.path)


def _removed_link(path: UnresolvedPath, recent_only: bool) -> Removal | None:
    """The end of a linked folder on the way. History knows it as a file, with nothing in it."""
    tree, history = path.page.tree, path.page.history
    gone = (folder for folder in ancestors(path.places[0]) if not tree.exists(folder))
    for folder in gone:
        link = history.find_removal(folder, recent_only=recent_only)
        if link and not history.removed_under(folder, recent_only=recent_only):
            new = link.successor and link.successor + path.places[0].removeprefix(folder)
            return replace(link, successor=new if new and tree.exists(new) else None)
    return None


def _severity(path: UnresolvedPath, old: Removal) -> Severity | None:
    """Important if the mention surely meant that path, minor if it likely did."""
    if _MEANT_ANOTHER.dismiss(path, old):
        return None
    if not old.successor and _MAY_NOT_MATTER.first(path, old):
        return Severity.MINOR
    if path.mention.is_bare:
        return _severity_of_name(path, old)
    is_ambiguous = path.has_namesake and not old.successor and old.path.count("/") < 2
    return Severity.MINOR if is_ambiguous else Severity.IMPORTANT


def _severity_of_name(path: UnresolvedPath, old: Removal) -> Severity | None:
    is_run = path.mention.markup is Markup.COMMAND or path.mention.text.startswith("./")
    if not is_run and _NAME_MEANT_ANOTHER.dismiss(path, old):
        return None
    if not is_run and path.has_namesake:
        return Severity.IMPORTANT if old.successor and path.mention.is_folder else Severity.MINOR
    if _NAME_MEANS_NO_ONE_FILE.dismiss(path, old):
        return None
    return Severity.MINOR if _is_distant_data(path, old) else Severity.IMPORTANT


def _is_distant_data(path: UnresolvedPath, old: Removal) -> bool:
    """Such a file may have been one sample of what its name stands for."""
    return old.path not in path.starts and not is_source(old.path)


def _is_example(path: UnresolvedPath, old: Removal) -> bool:
    return path.words.hints("example") and not (old.successor and path.doc.kind.standing)


def _in_hindsight(path: UnresolvedPath, old: Removal) -> Severity | None:
    mention, standing = path.mention, path.doc.kind.standing
    is_span = mention.markup is Markup.SPAN
    if _UNRELATED_IN_HINDSIGHT.dismiss(path, old):
        return None
    if mention.is_bare and not mention.pinned:
        return Severity.MINOR
    is_run = standing and mention.markup is Markup.COMMAND
    is_plain = path.is_file or mention.pinned or is_span or is_run
    return Severity.IMPORTANT if is_plain and old.path in path.starts else Severity.MINOR


def stale_pattern(path: UnresolvedPath) -> Diagnosis | None:
    """A pattern under a named folder, which matched files that are now gone."""
    if not literal_folder(path.mention.path) or path.is_loose or path.doc.describes_another_project:
        return None
    with suppress(GlobError):
        for place in _pattern_places(path):
            old, folder = _last_match(path, place), literal_folder(place)
            if old and _TRUE_WITHOUT_IT.dismiss(path, old):
                return None
            if old and _took_it_for_alive(path, old):
                new = moved_folder(folder, old)
                moved = None if new is None else new + place[len(folder) :]
                right = moved if moved and _covers(moved, path.page.tree.paths) else None
                severity = None if old.successor or old.path == folder else Severity.MINOR
                return Diagnosis("stale", path, place, right, old, severity)
    return None


def _pattern_places(path: UnresolvedPath) -> Iterator[str]:
    """As with a plain path, its folder may be the tail of a longer one."""
    yield from path.places
    page, folder = path.page, literal_folder(path.tail)
    if "/" in folder and not page.is_for_any_project:
        former = page.history.ending_in(folder, recent_only=path.untouched)
        for each in [*path.page.tree.ending_in(folder), *former][:5]:
            if not is_foreign(f"{each}/") and not _INCIDENTAL.search(each):
                yield each + path.tail.removeprefix(folder)


def _took_it_for_alive(path: UnresolvedPath, old: Removal) -> bool:
    wording = wording_since(old, path.page, path.mention.start, path.mention.end)
    if wording is Wording.NEW:
        path.reason = "written_after_the_removal"
        return False
    return wording is Wording.UNCHANGED or not _AUTHOR_KNEW.dismiss(path, wording)


def _last_match(path: UnresolvedPath, place: str) -> Removal | None:
    tree, history, folder = path.page.tree, path.page.history, literal_folder(place)
    former = history.removed_under(folder, recent_only=path.untouched) if folder else []
    if not former or _covers(place, tree.under(folder)) or not _covers(place, former):
        return None
    # As with a plain path, it may start from a folder further down.
    others = [each for top in tree.named(path.tail.partition("/")[0]) for each in tree.under(top)]
    matched = next(each for each in former if _covers(place, [each]))
    if _covers(f"**/{path.tail}", others) or tree.is_ignored(matched):
        return None
    return history.find_removal(folder, matched, recent_only=path.untouched)


def _covers(pattern: str, paths: list[str]) -> bool:
    return matches_any_path(pattern, paths) or matches_any_path(f"{pattern}/**", paths)
