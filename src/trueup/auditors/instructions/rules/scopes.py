"""The patterns that say for which files a rule loads."""

import re
from collections.abc import Iterator

from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.shell import Word
from trueup.auditors.instructions.spelling import moved_folder, real_case
from trueup.auditors.instructions.survey import Survey
from trueup.model import Fix, Problem, Severity
from trueup.repo.history import Removal
from trueup.repo.tree import join
from trueup.text.globs import GlobError, is_glob, literal_folder, matches_any_path

# Commas part patterns, except inside braces.
_PATTERN = re.compile(r"(?:\{[^{}]*\}|[^,\n])+")


@Survey.rule("instructions/dead-scope", Severity.IMPORTANT, inputs.TEXT_AND_PATHS)
def dead_scope(survey: Survey) -> Iterator[Problem]:
    """A rule's `applyTo`, `globs` or `paths` matches no file.

    The rule never loads, and nothing says so. While another of its patterns still matches, only a
    pattern whose files were moved or deleted is reported. A pattern that names no folder and never
    matched is minor, as it may be waiting for its first file.
    """
    for page in survey.pages:
        patterns = _patterns(page)
        try:
            dead = [each for each in patterns if not _matches(page, each.text, page.tree.paths)]
            wanted = (each for each in dead if page.is_wanted(each.text))
            yield from filter(None, (_judge(page, each, dead == patterns) for each in wanted))
        except GlobError as error:
            page.context.note(f"The scope of {page.doc.path} was not checked: {error}")


def _patterns(page: Page) -> list[Word]:
    doc = page.doc
    matter = doc.front_matter if doc.kind.scope_key and not doc.describes_another_project else None
    value = matter.fields.get(f"{doc.kind.scope_key}") if matter else None
    if not matter or not value or matter.text("alwaysApply").lower() == "true":
        return []
    if matter.text("trigger") not in ("", "glob"):
        return []
    found, position = [], value.start
    for node in value.items or [value]:
        text = re.sub(r"\s+#.*", "", node.text)
        is_list = text.startswith("[") and text.endswith("]")
        for piece in _PATTERN.findall(text[1:-1] if is_list else text):
            pattern = piece.strip().strip("\"'")
            start = doc.text.find(pattern, position, value.end)
            if start >= 0 and pattern not in ("", "null", "~") and not pattern.startswith("!"):
                found.append(Word(pattern, start))
                position = start + len(pattern)
    return found


def _anchored(page: Page, pattern: str) -> str:
    return join(page.doc.home, pattern.lstrip("/"))


def _matches(page: Page, pattern: str, paths: list[str]) -> bool:
    readings = {_anchored(page, pattern), join("", pattern.lstrip("/"))}
    # Copilot's `*.py` stays at the top. The others match a bare name at any depth.
    if page.doc.kind.name != "copilot-rule" and "/" not in pattern.rstrip("/"):
        readings.add(f"**/{pattern.rstrip('/')}")
    if pattern in ("*", "**"):
        return True
    # Brackets and parentheses are wildcards, but also parts of folder names in web frameworks.
    readings |= {re.sub(r"[\[\]()]", r"\\\g<0>", each) for each in readings}
    readings |= {each.replace("/**.", "/**/*.").replace("**.", "**/*.") for each in readings}
    return any(
        matches_any_path(each + ending, paths) for ending in ("", "/**") for each in readings
    )


def _judge(page: Page, pattern: Word, never_loads: bool) -> Problem | None:
    text, anchored = pattern.text, _anchored(page, pattern.text)
    folder = literal_folder(anchored) if is_glob(text) else anchored
    if anchored.startswith("..") or page.tree.resolve(f"{folder}/*".lstrip("/")) is None:
        return None
    if page.tree.is_ignored(re.sub(r"\*+", "any", anchored)):
        return None
    untouched = page.is_untouched(text)
    removal = _last_match(page, text, folder, untouched)
    if untouched and not removal:
        return None
    span = page.span(pattern.start, pattern.end)
    guesses = _mended(page, text, folder, removal)
    mended = next((each for each in guesses if _matches(page, each, page.tree.paths)), None)
    if any(each.text == mended for each in _patterns(page)):
        mended = None
    if not never_loads and not (removal and folder != page.doc.home) and not mended:
        return None
    message = f"`{text}` matches no file" + ", so this rule never loads" * never_loads
    if removal:
        message += f": {removal.describe(removal.path)}"
    elif mended:
        message += f"; `{mended}` does"
    sure = (mended and (removal or never_loads)) or (
        never_loads and (removal or folder != page.doc.home)
    )
    fix = Fix.replace(span, mended) if mended else None
    return Problem(span, text, message, fix, None if sure else Severity.MINOR)


def _last_match(page: Page, pattern: str, folder: str, recent_only: bool) -> Removal | None:
    history = page.history
    if folder and (removal := history.find_removal(folder, recent_only=recent_only)):
        return removal
    former = history.removed_under(folder, recent_only=recent_only)
    if not _matches(page, pattern, former):
        return None
    matched = next(path for path in former if _matches(page, pattern, [path]))
    return history.find_removal(matched, recent_only=recent_only)


def _mended(page: Page, pattern: str, folder: str, removal: Removal | None) -> Iterator[str]:
    """Patterns that the evidence suggests."""
    home = f"{page.doc.home}/".lstrip("/")
    written = folder.removeprefix(home)
    new = real_case(page.tree, folder) if folder and folder not in page.tree.folders else None
    if removal and (moved := moved_folder(folder, removal)) is not None:
        new = moved
    if new and written and new.startswith(home) and not set(new) & set(",\"'#:{}"):
        yield pattern.replace(written, new.removeprefix(home), 1)
    if "/" not in pattern and pattern.startswith("*"):
        yield f"**/{pattern}"
