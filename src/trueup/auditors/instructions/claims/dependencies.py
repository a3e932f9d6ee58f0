"""Claims that the project has a dependency, a tool or a workspace package."""

import re
from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from trueup.auditors.instructions.claims.driver import Inquiry, is_installed
from trueup.auditors.instructions.claims.manifest_words import (
    WORD,
    code_of,
    former_codes,
    package_in,
    present_codes,
    short_names,
    words_of,
)
from trueup.auditors.instructions.claims.model import Claim, Ending, Setting
from trueup.auditors.instructions.claims.quotes import setting_of
from trueup.auditors.instructions.page import Page
from trueup.facts.file_kinds import FileKinds
from trueup.facts.files import folder_of, name_of
from trueup.facts.packages.index import PackageIndex
from trueup.facts.pin_files import is_pin_file
from trueup.facts.pins import is_manifest, manifest_in, pins_in
from trueup.facts.usage import holds, unused
from trueup.repo.timeline import FileVersion

_TOOL_LISTS = (".tool-versions", "mise.toml", ".mise.toml")
# After these, a word can only be a package that the project itself provides.
_FROM_THE_PROJECT = re.compile(
    r"(?:(?:uv|poetry|pdm|pipenv) run|(?:pnpm|bundle) exec|cargo .*(?:-p|--package)|--filter)[ =]$"
)
# These run any package in the environment, where pnpm runs only a direct dependency.
_RUNS_ANY_INSTALLED = re.compile(r"(?:(?:uv|poetry|pdm|pipenv) run|bundle exec) $")
_SENTENCE_START = re.compile(r"(?:^[\W\d]*|[.!?] )$")
_AS_A_LABEL = re.compile(r"[*`]|\s*(?:$|[:(,–—+-]|(?:for|is|and)\b)")


class Dependencies:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._tree = inquiry, inquiry.context.tree
        self._words: dict[tuple[str, str], set[str]] = {}

    def claims_in(self, page: Page) -> Iterator[Claim]:
        if is_installed(page) or not (lost := self._lost_words):
            return
        text = page.doc.text
        for block in page.doc.blocks:
            for part in block.inlines:
                if part.kind not in ("text", "code"):
                    continue
                if lost.isdisjoint(map(code_of, WORD.findall(text, part.start, part.end))):
                    continue
                for match in WORD.finditer(text, part.start, part.end):
                    if code_of(match[0]) in lost:
                        word, start = package_in(match[0]), match.start()
                        place = start, start + len(word)
                        yield Claim(page, block, *place, word.lower(), setting_of(block, part))

    @cached_property
    def _lost_words(self) -> set[int]:
        """The codes of what the manifests held while the pages were written, and none holds now."""
        inquiry, context = self._inquiry, self._inquiry.context
        if context.is_base:
            subjects = {finding.subject.lower() for finding in context.head_findings}
            return set(map(code_of, subjects)) - present_codes(context)
        if not (timeline := context.history.timeline):
            return set()
        histories = (inquiry.history_of(page, timeline) for page in inquiry.pages)
        moments = {1, *(draft.step for history in histories for draft in history.drafts())}
        former = former_codes(context, timeline, sorted(moments), self.reads)
        return former and former - present_codes(context)

    def _words_in(self, file: FileVersion) -> set[str]:
        if (key := (file.path, file.blob)) not in self._words:
            self._words[key] = words_of([file.text])
        return self._words[key]

    def false_now(self, claims: Sequence[Claim]) -> Iterator[Claim]:
        """A tool may be installed in another way, and a product outlives its client library."""
        claims = list(filter(_is_meant_as_a_package, claims))
        unsure = [claim for claim in claims if not _needs_the_manifest(claim)]
        spellings = {each for claim in unsure for each in (claim.name, claim.text)}
        gone = unused(self._tree, spellings, holds)
        for claim in claims:
            is_unused = {claim.name, claim.text} <= gone and not self._tree.named(claim.name)
            if _RUNS_ANY_INSTALLED.search(_before(claim)) and claim.name in self._installed:
                claim.pass_over("installed_for_another_package")
            elif is_unused or _needs_the_manifest(claim):
                yield claim
            else:
                claim.pass_over("still_in_the_code")

    @cached_property
    def _installed(self) -> set[str]:
        """What the lockfiles hold, which includes the dependencies of dependencies."""
        index = PackageIndex(FileKinds(self._tree, (), self._inquiry.context.is_excluded))
        locks = (index.lock(path) for each in index.manifests for path in index.locks_of(each))
        return {release.name.lower() for lock in locks if lock for release in lock.releases}

    def reads(self, path: str) -> bool:
        return is_pin_file(path) and (is_manifest(path) or name_of(path) in _TOOL_LISTS)

    def names_in(self, file: FileVersion, names: Set[str]) -> Set[str]:
        text = file.peek().lower()
        held = (name for name in names if name.encode() in text or not name.isascii())
        return {name for name in held if name in self._words_in(file)}

    def upheld_by(self, file: FileVersion, claims: Sequence[Claim]) -> list[Claim]:
        held = self.names_in(file, {claim.name for claim in claims})
        if not (named := [claim for claim in claims if claim.name in held]):
            return []
        declared = {pin.tool for pin in pins_in(file) if name_of(file.path) in _TOOL_LISTS}
        if manifest := manifest_in(file):
            declared.add(manifest.name.lower())
            # When a whole package leaves, the text about its dependencies may be about anything.
            if file.path in self._tree.entries:
                direct = (each.name.lower() for each in manifest.dependencies if not each.indirect)
                declared.update(short for name in direct for short in short_names(name))
        return [claim for claim in named if claim.name in declared]


def _before(claim: Claim) -> str:
    return claim.page.doc.text[max(claim.start - 100, 0) : claim.start].rpartition("\n")[2]


def _needs_the_manifest(claim: Claim) -> bool:
    return "/" in claim.name or bool(_FROM_THE_PROJECT.search(_before(claim)))


def _is_meant_as_a_package(claim: Claim) -> bool:
    """Packages are called `requests` and `click`, and so are other things."""
    if not claim.name.isalpha() or _needs_the_manifest(claim):
        return True
    before, after = _before(claim), claim.page.doc.text[claim.end : claim.end + 20]
    if claim.setting is Setting.PROSE:
        is_placed = not _SENTENCE_START.search(before) or _AS_A_LABEL.match(
            after.partition("\n")[0]
        )
        return not claim.text.islower() and bool(is_placed)
    return bool(
        re.search(r"""(?:^\s*|`|(?:npx|bunx|-m|import|from) ["']?|require\(["'])$""", before)
    )


def is_own_package(ending: Ending[Claim]) -> bool:
    manifest = manifest_in(ending.before)
    return bool(manifest and manifest.name.lower() == ending.claim.name)


def new_package_name(ending: Ending[Claim]) -> str | None:
    """What a workspace package is called now, in its own folder or where that folder went."""
    history, path = ending.claim.page.history, ending.path
    removal = history.find_removal(path, recent_only=not ending.step)
    if removal and not removal.successor:
        removal = history.find_removal(folder_of(path), recent_only=not ending.step)
        path = f"{removal.successor}/{name_of(path)}" if removal else path
    elif removal and removal.successor:
        path = removal.successor
    manifest = manifest_in(ending.timeline.at(path, 0))
    return manifest.name if manifest else None
