"""Whether a mention meant a path that was then moved or deleted."""

import re
from contextlib import suppress

from trueup.auditors.instructions.mentions import Markup
from trueup.auditors.instructions.page import holds_word
from trueup.auditors.instructions.spelling import moved_folder
from trueup.auditors.instructions.unresolved import Diagnosis, Reasons, UnresolvedPath
from trueup.facts.agent_files import classify
from trueup.facts.definitions import is_source
from trueup.facts.foreign import is_foreign
from trueup.model import Severity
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
    names_another=lambda p: p.has_namesake or p.is_implied,
    other_project=lambda p: p.doc.is_template or (p.doc.bundle and p.page.is_for_any_project),
)
_TRUE_WITHOUT_IT = Reasons[UnresolvedPath, Removal](
    called_gone=lambda p, old: p.words.says("gone") or p.words.is_under("removals"),
    need_not_exist=lambda p, old: not old.successor and p.need_not_exist,
    generated=lambda p, old: not old.successor and "generated" in old.path.split("/"),
    became_template=lambda p, old: _TEMPLATE_ENDING.sub("", old.successor or "") == old.path,
)

# For a mention that was written while the path existed.
_MEANT_ANOTHER = Reasons[UnresolvedPath, Removal](
    other_project=lambda p, old: p.doc.describes_another_project and not p.is_ours(old.path),
    tail_of_another=lambda p, old: old.path not in p.starts and not p.is_ours(old.path),
    one_of_many=lambda p, old: p.has_namesake and p.words.hints("each"),
)
_MAY_COME_BACK = Reasons[UnresolvedPath](
    naming_pattern=lambda p: p.words.says("pattern"),
    emptied_folder=lambda p: p.mention.is_folder and p.words.says("filled"),
)
# The same, for a name without a folder.
_NAME_MEANT_ANOTHER = Reasons[UnresolvedPath](
    said_to_be_elsewhere=lambda p: p.words.hints("elsewhere"),
    # A file's name is still true of a file that only moved.
    name_lives_on=lambda p: p.has_namesake and not p.mention.is_folder,
)
_NAME_ONLY_ILLUSTRATES = Reasons[UnresolvedPath, Removal](
    alternative=lambda p, old: not old.successor and p.words.says("alternative"),
    example=lambda p, old: _is_example(p, old) and not is_source(old.path),
)
_NAME_IS_DOUBTFUL = Reasons[UnresolvedPath, Removal](
    example=lambda p, old: _is_example(p, old),
    agent_file=lambda p, old: p.mention.markup is Markup.PROSE and classify(p.mention.path),
    not_code=lambda p, old: old.path not in p.starts and not is_source(old.path),
    common=lambda p, old: old.path not in p.starts and _COMMON_NAME.match(p.mention.path),
)

# For text that was written, or came to this file, when the path was gone already.
_UNRELATED_IN_HINDSIGHT = Reasons[UnresolvedPath, Removal](
    route_or_sample=lambda p, old: p.is_from_root or p.mention.markup is Markup.SAMPLE,
    names_another=lambda p, old: p.has_namesake or p.is_implied,
    other_project=lambda p, old: p.doc.is_template or not p.is_ours(old.path),
    excused=lambda p, old: p.words.excuses(),
)


def stale(path: UnresolvedPath) -> Diagnosis | None:
    page, old = path.page, None if _NO_PATH.first(path) else _find_removal(path)
    if not old or page.tree.is_ignored(old.path) or _TRUE_WITHOUT_IT.first(path, old):
        return None
    source, earlier = path.doc.source, page.history.text_before(old, path.doc.path)
    if earlier and source.line(source.line_of(path.mention.start)).strip() in earlier.text:
        severity = _severity(path, old)
    elif path.has_namesake or path.words.tells_of_the_past():
        return None
    else:
        was_named = holds_word(earlier, path.mention.text)
        severity = _severity(path, old) if was_named else _in_hindsight(path, old)
    return Diagnosis("stale", path, old.path, old.successor, old, severity) if severity else None


def _find_removal(path: UnresolvedPath) -> Removal | None:
    history = path.page.history
    recent_only = path.untouched or bool(path.page.context.change and _NO_OLD_FAULT.first(path))
    exact = history.find_removal(*path.places, recent_only=recent_only)
    if exact or _NO_TAIL_OF_A_LONGER_PATH.first(path):
        return exact
    former = history.ending_in(path.tail, recent_only=recent_only)
    former = [each for each in former if not (is_foreign(each) or _INCIDENTAL.search(each))]
    return history.find_removal(*former[:20], recent_only=recent_only)


def _severity(path: UnresolvedPath, old: Removal) -> Severity | None:
    """Important if the mention surely meant that path, minor if it likely did."""
    if _MEANT_ANOTHER.first(path, old):
        return None
    if not old.successor and _MAY_COME_BACK.first(path):
        return Severity.MINOR
    if path.mention.is_bare:
        return _severity_of_name(path, old)
    is_ambiguous = path.has_namesake and not old.successor and old.path.count("/") < 2
    return Severity.MINOR if is_ambiguous else Severity.IMPORTANT


def _severity_of_name(path: UnresolvedPath, old: Removal) -> Severity | None:
    is_run = path.mention.markup is Markup.COMMAND or path.mention.text.startswith("./")
    if not is_run and _NAME_MEANT_ANOTHER.first(path):
        return None
    if not is_run and path.has_namesake:
        return Severity.IMPORTANT if old.successor else Severity.MINOR
    if _NAME_ONLY_ILLUSTRATES.first(path, old):
        return None
    return Severity.MINOR if _NAME_IS_DOUBTFUL.first(path, old) else Severity.IMPORTANT


def _is_example(path: UnresolvedPath, old: Removal) -> bool:
    return path.words.hints("example") and not (old.successor and path.doc.kind.standing)


def _in_hindsight(path: UnresolvedPath, old: Removal) -> Severity | None:
    mention, standing = path.mention, path.doc.kind.standing
    is_span = mention.markup is Markup.SPAN
    if _UNRELATED_IN_HINDSIGHT.first(path, old):
        return None
    if mention.is_bare and not mention.pinned:
        is_distinctive = is_span and re.match(r"\w*[a-z][A-Z_-]", mention.path)
        return Severity.MINOR if is_distinctive and standing and path.is_file else None
    is_run = standing and mention.markup is Markup.COMMAND
    is_plain = path.is_file or mention.pinned or is_span or is_run
    return Severity.IMPORTANT if is_plain and old.path in path.starts else Severity.MINOR


def stale_pattern(path: UnresolvedPath) -> Diagnosis | None:
    """A pattern under a named folder, which matched files that are now gone."""
    if not literal_folder(path.mention.path) or path.is_loose or path.doc.describes_another_project:
        return None
    with suppress(GlobError):
        for place in path.places:
            old, folder = _last_match(path, place), literal_folder(place)
            if old and _TRUE_WITHOUT_IT.first(path, old):
                return None
            if old and path.page.named_before(old, path.mention.text):
                new = moved_folder(folder, old)
                moved = None if new is None else new + place[len(folder) :]
                right = moved if moved and _covers(moved, path.page.tree.paths) else None
                severity = None if old.successor or old.path == folder else Severity.MINOR
                return Diagnosis("stale", path, place, right, old, severity)
    return None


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
