"""A document under audit, with what several rules need to know about it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import TypeVar

from trueup.auditors.contract import Context
from trueup.auditors.instructions.cues import Surroundings
from trueup.auditors.instructions.directory_trees import drawn_entries
from trueup.auditors.instructions.document import MAX_REFERENCES, AgentFile, too_many
from trueup.auditors.instructions.mentions import Markup, PathRef, has_extension, mentions_in
from trueup.auditors.instructions.references import imports_in, links_in
from trueup.auditors.instructions.shell import commands_in
from trueup.model import Source, Span
from trueup.repo.history import Removal
from trueup.repo.tree import ancestors, join
from trueup.text.markdown import Block

Item = TypeVar("Item")
_OUTPUT = re.compile(
    r"""(?:[\w"'] >>?|\b(?:mkdir(?: -p)?|touch|cp \S+)| -o| --output)[ =]["']?([\w./-]+)"""
)


class Page:
    def __init__(self, doc: AgentFile, context: Context) -> None:
        """Find everything that the text refers to. Raises UnreadableError past a limit."""
        self.doc, self.context = doc, context
        self.tree, self.history = context.tree, context.history
        self.commands = self._bounded(commands_in(doc), "commands")
        self.mentions = self._bounded(mentions_in(doc, self.tree, self.commands), "paths")
        self.links = self._bounded(links_in(doc), "links")
        self.imports = self._bounded(imports_in(doc), "imports")

    def _bounded(self, items: Iterable[Item], noun: str) -> list[Item]:
        found = list(islice(items, MAX_REFERENCES + 1))
        if len(found) > MAX_REFERENCES:
            raise too_many(self.doc.path, MAX_REFERENCES, noun)
        return found

    def span(self, start: int, end: int) -> Span:
        return self.doc.source.span(start, end)

    def around(self, block: Block | None, start: int, end: int) -> Surroundings:
        return Surroundings(self.doc, block, start, end)

    def pass_over(self, start: int, end: int, reason: str) -> None:
        if self.context.passed_over is not None:
            self.context.pass_over(self.span(start, end), self.doc.text[start:end], reason)

    def passes_over(self, start: int, end: int, **reasons: object) -> bool:
        """Whether any of these reasons holds. The first that does is recorded."""
        reason = next((name for name, holds in reasons.items() if holds), None)
        if reason:
            self.pass_over(start, end, reason)
        return reason is not None

    def cause_of(self, removal: Removal) -> str:
        """A heading for all that a removal broke. A folder's files share the folder's."""
        for folder in reversed(ancestors(removal.path)):
            whole = None if self.tree.exists(folder) else self.history.find_removal(folder)
            if whole and whole.commit == removal.commit:
                return whole.describe(f"{folder}/")
        inner = self.history.removed_under(removal.path, recent_only=bool(self.context.change))
        return removal.describe(f"{removal.path}/" if inner else removal.path)

    def is_wanted(self, subject: str) -> bool:
        """In a base, only what the head was faulted for is worth a look into history."""
        is_narrowed = self.context.is_base and self.context.shortcuts
        return not is_narrowed or subject in self._head_subjects

    def is_untouched(self, subject: str) -> bool:
        """Whether the audited change wrote no line with `subject`. Then only it can break one."""
        return self._new_text is not None and subject not in self._new_text

    def meant_before_move(self, path: str) -> str | None:
        """Where a relative path led before the audited change moved the file that holds it."""
        change, own = self.context.change, self.doc.path
        if not change or change.old_path(own) == own:
            return None
        target = change.new_path(join(posixpath.dirname(change.old_path(own)), path))
        return target if not target.startswith("..") and self.tree.exists(target) else None

    def named_before(self, removal: Removal, word: str) -> bool:
        """Whether the text held `word` while the removed path was still there."""
        return holds_word(self.history.text_before(removal, self.doc.path), word)

    @cached_property
    def mentions_by_path(self) -> dict[str, list[PathRef]]:
        found: dict[str, list[PathRef]] = {}
        for mention in self.mentions:
            found.setdefault(mention.path, []).append(mention)
        return found

    @cached_property
    def outputs(self) -> frozenset[str]:
        """The paths that its commands make."""
        return frozenset(join("", path) for path in _OUTPUT.findall(self.doc.text))

    @cached_property
    def drawn_outputs(self) -> frozenset[str]:
        """The names that it draws in a folder which is yet to be made."""
        names = set()
        for block in {each.block for each in self.mentions if each.markup is Markup.DRAWING}:
            if self.around(block, block.start, block.start).is_under("making"):
                inner = (each for each in drawn_entries(self.doc.text, block) if each.parents)
                names |= {each.text for each in inner if not self.tree.named(each.parents[-1])}
        return frozenset(names)

    @cached_property
    def _named_folders(self) -> dict[Block | None, list[str]]:
        """By heading, the folders that its section names. Paths there may start from them."""
        found: dict[Block | None, list[str]] = {}
        for mention in self.mentions:
            places = (join(base, mention.path) for base in self.doc.bases)
            if folder := next((place for place in places if place in self.tree.folders), None):
                block = mention.block
                heading = block if block.kind == "heading" else next(reversed(block.headings), None)
                found.setdefault(heading, []).append(folder)
        return found

    def folders_near(self, block: Block) -> Iterable[str]:
        headings = reversed((None, *block.headings))
        nearby = (folder for each in headings for folder in self._named_folders.get(each, ())[:40])
        return dict.fromkeys(nearby)

    @cached_property
    def is_grounded(self) -> bool:
        """Whether it speaks of this repository, rather than of any project that uses it."""
        if self.doc.is_template or self.doc.installed:
            return False
        # A file that a tool keeps in its own folder describes that tool.
        in_tool_folder = self.doc.home.startswith(".") and not self.doc.home.startswith(".github")
        if self.doc.kind.standing and not self.doc.published and not in_tool_folder:
            return True
        stated = (each for each in self.mentions if each.markup is not Markup.SAMPLE)
        named = {each.path for each in stated if not each.is_bare and has_extension(each.path)}
        bundle = self.doc.bundle
        outside = [b for b in self.doc.bases if not (bundle and f"{b}/".startswith(f"{bundle}/"))]
        real = sum(any(self.tree.exists(join(base, path)) for base in outside) for path in named)
        return real * 3 >= len(named) and real >= (3 if self.doc.published else len(named) > 2)

    @property
    def is_for_any_project(self) -> bool:
        return (self.doc.published or self.doc.installed) and not self.is_grounded

    @cached_property
    def _head_subjects(self) -> frozenset[str]:
        return frozenset(finding.subject for finding in self.context.head_findings)

    @cached_property
    def _new_text(self) -> str | None:
        """The lines that the audited change wrote, or None if the whole file counts as new."""
        change, path = self.context.change, self.doc.path
        if change is None or path in change.added or change.old_path(path) != path:
            return None
        source = change.base.try_read(path) if path in change.modified else self.doc.source
        return "\n".join(Counter(self.doc.source.lines) - Counter(source.lines)) if source else None


def holds_word(source: Source | None, word: str) -> bool:
    """Whether a file holds `word`, other than as a part of a longer name."""
    # In some scripts no space parts a path from the words around it, so only ASCII extends it.
    pattern = rf"(?a)(?<![\w-]){re.escape(word.rstrip('/'))}(?![\w-])"
    return bool(source and word.rstrip("/") in source.text and re.search(pattern, source.text))
