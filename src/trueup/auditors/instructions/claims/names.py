"""Claims that the code defines a name: a function, a key, a variable, a flag or a subcommand."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set
from functools import partial

from trueup.auditors.contract import Context
from trueup.auditors.instructions.claims.driver import is_installed
from trueup.auditors.instructions.claims.model import Claim, Ending, Setting
from trueup.auditors.instructions.claims.quotes import Quotes
from trueup.auditors.instructions.page import Page
from trueup.facts.definitions import (
    Sort,
    can_define,
    is_source,
    sort_in,
    word_of,
)
from trueup.facts.environment import is_platform_variable
from trueup.facts.file_kinds import is_test
from trueup.facts.usage import NameSearch, holds, in_code, unused
from trueup.repo.cache import digest
from trueup.repo.timeline import PRESENT, FileVersion

# Their names show how to use something, and are no part of the project.
_INCIDENTAL = re.compile(r"(?:^|/)(?:examples?|samples?|templates?|demos?|playground|docs?)/")
_TEST_CASES = re.compile(r"[._](?:test|spec)\.\w+$|(?:^|/)test_[^/]+$")
_AMONG_TESTS = re.compile(r"(?:^|/)_*(?:tests?|e2e|mocks?)_*/")


class Names:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._quotes = Quotes(context.tree)
        # The names that are gone, which each version of a file is asked about at once.
        self._missing: list[str] = []
        self._search, self._question = NameSearch(()), ""
        self._sorts: dict[tuple[str, str, str], Sort | None] = {}
        self._defined: dict[tuple[str, str], dict[str, str]] = {}

    def claims_in(self, page: Page) -> Iterator[Claim]:
        if is_installed(page) and not any(map(is_source, page.tree.under(page.doc.bundle or ""))):
            return
        yield from self._quotes.claims_in(page)

    def _lost_in_change(self, names: set[str]) -> set[str]:
        """Those that a changed file no longer defines. A change can have ended no others."""
        lost: set[str] = set()
        if timeline := self._context.history.timeline:
            search = NameSearch(names)
            versions = [file for file, _, _ in timeline.former_versions([1], self.reads)]
            for before in timeline.read_ahead(versions):
                after = timeline.at(before.path, 0)
                held = search.candidates(before, names) - lost
                lost.update(n for n in held if self._sort(before, n) and not _defines(after, n))
        return lost

    def false_now(self, claims: Sequence[Claim]) -> list[Claim]:
        tree = self._context.tree
        if self._context.change:
            lost = self._lost_in_change({claim.name for claim in claims})
            if not (claims := [claim for claim in claims if claim.name in lost]):
                return []
        # Many things are called after their file, such as a workflow or a component.
        stems = {path.rpartition("/")[2].partition(".")[0] for path in (*tree.paths, *tree.folders)}
        names = {claim.name for claim in claims} - stems
        gone = unused(tree, (name for name in names if not is_platform_variable(name)), _uses)
        suspects = [c for c in claims if c.name in gone or _has_left_its_file(c)]
        self._missing = sorted({claim.name for claim in suspects})
        self._search, self._question = NameSearch(self._missing), digest("\0".join(self._missing))
        return suspects

    def reads(self, path: str) -> bool:
        return can_define(path) and not _INCIDENTAL.search(path) and not _TEST_CASES.search(path)

    def names_in(self, file: FileVersion, names: Set[str]) -> Set[str]:
        return {name for name in self._search.candidates(file, names) if self._sort(file, name)}

    def upheld_by(self, file: FileVersion, claims: Sequence[Claim]) -> list[Claim]:
        if not (defined := self._defined_in(file)):
            return []
        return [
            c for c in claims if c.name in defined and _fits(c, Sort(defined[c.name]), file.path)
        ]

    def _sort(self, file: FileVersion, name: str) -> Sort | None:
        if (key := (file.path, file.blob, name)) not in self._sorts:
            self._sorts[key] = sort_in(file.path, file.text, name)
        return self._sorts[key]

    def _defined_in(self, file: FileVersion) -> dict[str, str]:
        if (key := (file.path, file.blob)) not in self._defined:
            read = partial(self._read_sorts, file)
            # Reading old files is most of a full check's work. A change has too few to gain.
            if self._context.change or file.blob in (PRESENT, ""):
                sorts = read()
            else:
                sorts = self._context.history.memo.get(f"{self._question} {key}", read)
            self._defined[key] = {self._missing[place]: sort for place, sort in sorts or ()}
        return self._defined[key]

    def _read_sorts(self, file: FileVersion) -> list[tuple[int, str]] | None:
        """The missing names that a file defines, each as its place in their list and its sort."""
        held = self._search.candidates(file, self._search.names)
        sorts = {name: self._sort(file, name) for name in held}
        found = [
            (bisect_left(self._missing, name), sort.value) for name, sort in sorts.items() if sort
        ]
        return None if file.is_unreadable else found


def _uses(file: FileVersion, name: str) -> bool:
    """A name that the code still uses may now be a library's, or be defined in an unknown way."""
    word = word_of(name)
    if name.startswith("$ "):
        quoted = re.finditer(rf"""{word}(?<=["']{word})["' ]""", file.text)
        is_used = in_code(file, (match.start() for match in quoted))
    elif name.startswith("--"):
        is_used = holds(file, name[2:] if "-" in name[2:] else name)
    elif word == name:
        return holds(file, name)
    else:
        return not _is_among_tests(file.path) and _defines(file, name)
    return is_used or _defines(file, name)


def _defines(file: FileVersion, name: str) -> bool:
    return can_define(file.path) and sort_in(file.path, file.text, name) is not None


def _files_of_value(claim: Claim) -> list[str]:
    """Many files set `retry`, so a line that names one of them speaks of that one alone."""
    if " = " not in claim.name:
        return []
    tree, named = claim.page.tree, re.findall(r"`([\w./-]+\.\w+)`", claim.line)
    return [path for each in named for path in tree.ending_in(each) if can_define(path)]


def _has_left_its_file(claim: Claim) -> bool:
    files = [FileVersion.in_tree(claim.page.tree, path) for path in _files_of_value(claim)]
    return bool(files) and not any(_defines(file, claim.name) for file in files)


def _is_among_tests(path: str) -> bool:
    return is_test(path) or bool(_AMONG_TESTS.search(path))


def _fits(claim: Claim, sort: Sort, path: str) -> bool:
    """Whether a definition is likely to be the thing that a page means."""
    page, bundle = claim.page, claim.page.doc.bundle
    if bundle and path.startswith(f"{bundle}/"):
        return sort is not Sort.CODE or not path.endswith(".sh")
    if is_installed(page):
        return False
    if named := _files_of_value(claim):
        return path in named
    # Tests mock other people's names, and samples make up their own.
    if _is_among_tests(path):
        return sort is Sort.CODE and claim.setting is Setting.SPAN
    return claim.setting is not Setting.SAMPLE or sort is not Sort.KEY


def sort_of(ending: Ending[Claim]) -> Sort | None:
    return sort_in(ending.path, ending.before.text, ending.claim.name)
