"""A document under audit, with what several rules need to know about it."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from trueup.auditors.contract import Context
from trueup.auditors.instructions.cues import Surroundings
from trueup.auditors.instructions.document import Document
from trueup.auditors.instructions.limits import bounded
from trueup.auditors.instructions.mentions import Form, Mention, has_extension, mentions_in
from trueup.auditors.instructions.references import Reference, imports_in, links_in
from trueup.auditors.instructions.shell import Command, commands_in
from trueup.model import Source, Span
from trueup.repo.tree import join
from trueup.text.markdown import Block

_OUTPUT = re.compile(
    r"""(?:[\w"'] >>?|\b(?:mkdir(?: -p)?|touch|cp \S+)| -o| --output)[ =]["']?([\w./-]+)"""
)


class Page:
    def __init__(self, doc: Document, context: Context) -> None:
        self.doc = doc
        self.context = context
        self.tree = context.tree
        self.history = context.history

    def read(self) -> None:
        """Find everything that the text refers to. Raises UnreadableError past a limit."""
        _ = self.mentions, self.links, self.imports, self.doc.front_matter, self.named_folders

    def span(self, start: int, end: int) -> Span:
        return self.doc.source.span(start, end)

    def around(self, block: Block | None, start: int, end: int) -> Surroundings:
        return Surroundings(self.doc, block, start, end)

    def is_wanted(self, subject: str) -> bool:
        """In a base, only what the head was faulted for is worth a look into history."""
        return self._suspects is None or subject in self._suspects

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

    def had_line(self, earlier: Source | None, offset: int) -> bool:
        return bool(earlier and self.doc.line_at(offset) in earlier.text)

    @cached_property
    def commands(self) -> list[Command]:
        return bounded(commands_in(self.doc), self.doc.path, "commands")

    @cached_property
    def mentions(self) -> list[Mention]:
        return bounded(mentions_in(self.doc, self.tree, self.commands), self.doc.path, "paths")

    @cached_property
    def links(self) -> list[Reference]:
        return bounded(links_in(self.doc), self.doc.path, "links")

    @cached_property
    def imports(self) -> list[Reference]:
        return bounded(imports_in(self.doc), self.doc.path, "imports")

    @cached_property
    def mentions_by_path(self) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = {}
        for mention in self.mentions:
            found.setdefault(mention.path, []).append(mention)
        return found

    @cached_property
    def outputs(self) -> frozenset[str]:
        """The paths that its commands make."""
        return frozenset(join("", path) for path in _OUTPUT.findall(self.doc.text))

    @cached_property
    def named_folders(self) -> dict[Block | None, list[str]]:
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
        nearby = (folder for each in headings for folder in self.named_folders.get(each, ())[:40])
        return dict.fromkeys(nearby)

    @cached_property
    def is_grounded(self) -> bool:
        """Whether it speaks of this repository, rather than of any project that uses it."""
        if self.doc.is_template:
            return False
        # A file that a tool keeps in its own folder describes that tool.
        in_tool_folder = self.doc.home.startswith(".") and not self.doc.home.startswith(".github")
        if self.doc.kind.standing and not self.doc.published and not in_tool_folder:
            return True
        named = {
            mention.path
            for mention in self.mentions
            if not mention.is_bare
            and has_extension(mention.path)
            and mention.form is not Form.SAMPLE
        }
        outside = [base for base in self.doc.bases if not self._is_in_bundle(base)]
        real = sum(any(self.tree.exists(join(base, path)) for base in outside) for path in named)
        return real * 3 >= len(named) and real >= (3 if self.doc.published else len(named) > 2)

    def _is_in_bundle(self, folder: str) -> bool:
        return bool(self.doc.bundle) and f"{folder}/".startswith(f"{self.doc.bundle}/")

    @cached_property
    def _suspects(self) -> frozenset[str] | None:
        suspects = self.context.suspects
        return None if suspects is None else frozenset(finding.subject for finding in suspects)

    @cached_property
    def _new_text(self) -> str | None:
        """The lines that the audited change wrote, or None if the whole file counts as new."""
        change, path = self.context.change, self.doc.path
        if change is None or path in change.added or change.old_path(path) != path:
            return None
        source = change.base.try_read(path) if path in change.modified else self.doc.source
        return "\n".join(Counter(self.doc.source.lines) - Counter(source.lines)) if source else None


def names(source: Source | None, word: str) -> bool:
    """Whether a file holds `word`, other than as a part of a longer name."""
    pattern = rf"(?<![\w-]){re.escape(word.rstrip('/'))}(?![\w-])"
    return bool(source and word.rstrip("/") in source.text and re.search(pattern, source.text))
