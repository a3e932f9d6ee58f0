"""Why a mentioned path isn't there, if that is a fault at all."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from trueup.auditors.instructions import kinds
from trueup.auditors.instructions.cues import is_placeholder
from trueup.auditors.instructions.definitions import is_source
from trueup.auditors.instructions.mentions import Form, Mention, has_extension
from trueup.auditors.instructions.page import Page, names
from trueup.auditors.instructions.spelling import exists_in_any_form, real_case
from trueup.repo.history import Fate
from trueup.repo.tree import join
from trueup.text.globs import GlobError, literal_folder, matches_any_path

_IMPLIED_EXTENSIONS = ("js", "ts", "tsx", "jsx", "mjs", "py", "rb", "rs", "go", "md", "mdx", "sh")
# Names that any project has, so a mention rarely means one particular file.
_COMMON_NAME = re.compile(
    r"(?:index|main|mod|lib|app|page|layout|route|setup|config|types|utils|test|__init__|conftest)\."
    r"|.*\.config\.",
)
_DOUBTS = ("example", "gone", "optional", "elsewhere")
_INCIDENTAL = re.compile(r"(?:^|/)(?:examples?|samples?|templates?|e2e|demos?|playground)/")
# Output, and files that each developer keeps to themselves.
_UNTRACKED = re.compile(
    r"(?:^|/)(?:node_modules|dist|build|target|out|coverage|tmp|\.tmp|\.git|\.venv|venv|generated)(?:/|$)"
    r"|\.local(?:\.|$)|(?:^|/)\.env|\.(?:log|lock|pid)$"
    # Where a tool would look for settings, whether or not this repository has any.
    r"|^\.(?!github/)\w+/(?:[^/]+|hooks/.*)$"
)


@dataclass(frozen=True)
class Diagnosis:
    fault: Literal["stale", "case", "missing"]
    mention: Mention
    # The repository's path that the mention stands for.
    place: str
    fate: Fate | None = None
    # For the wrong case, the right one.
    real: str | None = None
    certain: bool = True


def diagnose(page: Page) -> Iterator[Diagnosis]:
    seen = set()
    for mention in page.mentions:
        if page.is_wanted(mention.text) and mention.start not in seen:
            seen.add(mention.start)
            if found := _Case(page, mention).diagnosis():
                yield found


class _Case:
    def __init__(self, page: Page, mention: Mention) -> None:
        self.page, self.mention, self.tree = page, mention, page.tree
        own = [join(base, folder) for folder in mention.bases for base in page.doc.bases]
        bases = mention.bases if mention.form is Form.DRAWING else (*own, *page.doc.bases)
        places = dict.fromkeys(join(base, mention.path) for base in bases)
        self.places = [place for place in places if not place.startswith(("..", "/"))]
        self.leaves_repository = not self.places
        self.tail = re.sub(r"^(?:\.\./)+", "", mention.path)

    def diagnosis(self) -> Diagnosis | None:
        mention = self.mention
        if self.leaves_repository or any(exists_in_any_form(self.tree, p) for p in self.places):
            return None
        self.words = self.page.around(mention.block, mention.start, mention.end)
        self.untouched = self.page.is_untouched(mention.text)
        if "*" in mention.path:
            return self._dead_pattern()
        nearby = () if mention.pinned else self.page.folders_near(mention.block)
        if self._is_implied() or any(self.tree.exists(join(f, mention.path)) for f in nearby):
            return None
        self.namesakes = [] if mention.pinned else self._namesakes()
        return self._wrong_case() or self._stale() or self._missing()

    def _is_implied(self) -> bool:
        """`bin/tool` for tool.js, `x.js` for x.ts in an import, and `pkg/mod.Function`."""
        stem, extension = posixpath.splitext(self.mention.path)
        if self.mention.text.endswith("/") or self.mention.is_bare:
            return False
        if not extension:
            variants = [f"{stem}.{each}" for each in _IMPLIED_EXTENSIONS]
        elif extension == ".js" and self.mention.text.startswith("."):
            variants = [f"{stem}.ts", f"{stem}.tsx"]
        else:
            variants = (
                [stem, f"{stem}.py"] if len(extension) > 5 or extension[1:2].isupper() else []
            )
        return any(self._ending_in(variant) for variant in variants)

    def _ending_in(self, tail: str) -> list[str]:
        tail = re.sub(r"^(?:\.\./)+", "", tail)
        return [
            p for p in self.tree.named(posixpath.basename(tail)) if f"/{p}".endswith(f"/{tail}")
        ]

    def _namesakes(self) -> list[str]:
        return self._ending_in(self.tail)

    def _wrong_case(self) -> Diagnosis | None:
        mention, page = self.mention, self.page
        is_file = has_extension(mention.path)
        if mention.form in (Form.PROSE, Form.SAMPLE) and (mention.is_bare or not is_file):
            return None
        if self.namesakes or (mention.is_bare and not is_file and not mention.pinned):
            return None
        for place in self.places:
            if real := real_case(self.tree, place):
                if not (page.is_grounded or self._is_in_bundle(place)) or self.tree.is_ignored(
                    place
                ):
                    return None
                # A text that gives both spellings lists places to look.
                lists_both = real in page.mentions_by_path
                if (lists_both and not page.doc.kind.standing) or self.words.hints(*_DOUBTS):
                    return None
                certain = is_file or mention.text.endswith("/")
                return Diagnosis("case", mention, place, real=real, certain=certain)
        return None

    def _stale(self) -> Diagnosis | None:
        mention, history = self.mention, self.page.history
        is_weak = mention.form in (Form.PROSE, Form.SAMPLE)
        is_folder = mention.text.endswith("/") and not mention.text.startswith("/")
        if is_weak and mention.is_bare and not (has_extension(mention.path) or is_folder):
            return None
        # A commit pays for the walk through history only where that could yield a finding.
        recent_only = self.untouched or bool(
            self.page.context.change
            and (
                (is_weak and not has_extension(mention.path))
                or self.namesakes
                or self.words.excuses()
            )
        )
        fate = history.fate_of(*self.places, recent_only=recent_only)
        exact = fate is not None
        if not fate and not (self.namesakes or mention.pinned or is_weak or mention.text[0] == "/"):
            former = history.ending_in(self.tail, recent_only=recent_only)
            former = [p for p in former if not (kinds.NOT_OURS.search(p) or _INCIDENTAL.search(p))]
            if former and (has_extension(self.tail) or "/" in self.tail):
                fate = history.fate_of(*former[:20], recent_only=recent_only)
        if not fate or self.tree.is_ignored(fate.path) or self.words.says("gone"):
            return None
        if not fate.successor and self.words.says("made", "optional"):
            return None
        certain = self._certainty(fate, exact)
        return (
            None if certain is None else Diagnosis("stale", mention, fate.path, fate, None, certain)
        )

    def _certainty(self, fate: Fate, exact: bool) -> bool | None:
        """True if the mention surely meant that path, False if it likely did, None if it didn't."""
        mention, page = self.mention, self.page
        earlier = page.history.text_before(fate, page.doc.path)
        unchanged = page.had_line(earlier, mention.start)
        is_ours = page.is_grounded or self._is_in_bundle(fate.path)
        named = names(earlier, mention.text) and not self.words.hints("gone", "elsewhere")
        if not (unchanged or named):
            return self._certainty_in_hindsight(exact) if is_ours else None
        if page.doc.is_template or (not is_ours and (page.doc.published or not exact)):
            return None
        if mention.is_bare:
            return self._certainty_of_name(fate, exact, unchanged)
        if self.namesakes and not unchanged:
            return None
        return not self.namesakes or fate.successor is not None or fate.path.count("/") > 1

    def _certainty_in_hindsight(self, exact: bool) -> bool | None:
        """The text was written, or came to this file, when the path was gone already."""
        mention, standing = self.mention, self.page.doc.kind.standing
        if self.namesakes or mention.form is Form.SAMPLE or mention.text[0] == "/":
            return None
        if self.words.excuses():
            return None
        if mention.is_bare and not mention.pinned:
            is_distinctive = mention.form is Form.SPAN and re.match(
                r"\w*[a-z][A-Z_-]", mention.path
            )
            return False if is_distinctive and standing and has_extension(mention.path) else None
        is_plain = has_extension(mention.path) or mention.pinned or mention.form is Form.SPAN
        return exact and (is_plain or (standing and mention.form is Form.COMMAND))

    def _certainty_of_name(self, fate: Fate, exact: bool, unchanged: bool) -> bool | None:
        """A name with no folder, which was written while the path existed."""
        mention = self.mention
        is_folder = mention.text.endswith("/")
        if mention.text[0] == "/" and not (is_folder or has_extension(mention.path)):
            return None
        if self.namesakes and not (mention.form is Form.COMMAND or mention.text.startswith("./")):
            # A file's name is still true of a file that only moved.
            return bool(fate.successor) if is_folder and unchanged else None
        if self.words.hints("example", "optional", "elsewhere") and not (
            fate.successor and self.page.doc.kind.standing
        ):
            return False if is_source(fate.path) else None
        if kinds.classify(mention.path) and mention.form is Form.PROSE:
            return False
        return exact or (is_source(fate.path) and not _COMMON_NAME.match(mention.path))

    def _missing(self) -> Diagnosis | None:
        mention = self.mention
        if (
            self.untouched
            or self.namesakes
            or mention.text[0] == "/"
            or mention.form is Form.SAMPLE
        ):
            return None
        shows_an_import = self.page.doc.text[mention.start - 1] == "@"
        if shows_an_import or (mention.form is Form.DRAWING and not mention.pinned):
            return None
        is_cited = mention.path.endswith(".md") and self.words.says("cited")
        if (
            mention.is_bare
            and not mention.pinned
            and not (is_cited and self.page.doc.kind.standing)
        ):
            return None
        is_file_or_folder = has_extension(mention.path) or mention.text.endswith("/")
        if not is_file_or_folder and (mention.form is not Form.SPAN or mention.path.count("/") < 2):
            return None
        place = next((p for p in self.places if self.tree.is_folder(posixpath.dirname(p))), None)
        if not place or _UNTRACKED.search(mention.path) or is_placeholder(mention.path):
            return None
        doc = self.page.doc
        if doc.published and place not in self.places[:2] and not self.page.is_grounded:
            return None
        if not (self.page.is_grounded or self._is_in_bundle(place)) or doc.is_template:
            return None
        if self.words.excuses() or any(map(self.tree.is_ignored, self.places)):
            return None
        return None if self._is_explained_elsewhere() else Diagnosis("missing", mention, place)

    def _is_explained_elsewhere(self) -> bool:
        """Another passage may be the one that says to create the file."""
        others = self.page.mentions_by_path[self.mention.path][:10]
        return self.mention.path in self.page.outputs or any(
            self.page.around(each.block, each.start, each.end).says("made", "optional", "gone")
            for each in others
        )

    def _dead_pattern(self) -> Diagnosis | None:
        """A pattern under a named folder, which matched files that are now gone."""
        mention, history = self.mention, self.page.history
        if not literal_folder(mention.path) or mention.form in (Form.PROSE, Form.SAMPLE):
            return None
        if self.words.says("gone", "made", "optional") or self.page.doc.describes_another_project:
            return None
        try:
            for place in self.places:
                folder = literal_folder(place)
                former = history.removed_under(folder, recent_only=self.untouched) if folder else []
                if not (matched := next((p for p in former if _covers(place, [p])), None)):
                    continue
                if _covers(f"**/{self.tail}", self.tree.paths) or self.tree.is_ignored(matched):
                    return None
                whole_folder = history.fate_of(folder, recent_only=self.untouched)
                fate = whole_folder or history.fate_of(matched, recent_only=self.untouched)
                if fate and names(history.text_before(fate, self.page.doc.path), mention.text):
                    return Diagnosis(
                        "stale", mention, place, fate, None, bool(fate.successor or whole_folder)
                    )
        except GlobError:
            return None
        return None

    def _is_in_bundle(self, place: str) -> bool:
        bundle = self.page.doc.bundle
        return bundle is not None and (not bundle or place.startswith(f"{bundle}/"))


def _covers(pattern: str, paths: list[str]) -> bool:
    return matches_any_path(pattern, paths) or matches_any_path(f"{pattern}/**", paths)
