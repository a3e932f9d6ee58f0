"""Commands that take a package manager for the project's own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trueup.auditors.instructions.claims.model import Claim, Setting
from trueup.auditors.instructions.page import Page
from trueup.facts.files import folder_of, name_of
from trueup.facts.pins import manifest_in
from trueup.repo.timeline import FileVersion
from trueup.repo.tree import Tree, ancestors, join
from trueup.text.bundled import bundled_table
from trueup.text.word_lists import matches_any_glob

_MANAGERS = bundled_table("trueup.auditors.instructions.claims", "managers.toml")
_BY_FILE = {file: name for name, entry in _MANAGERS.items() for file in entry["files"]}
_FILES = (*_BY_FILE, "package.json")
_COMMAND = re.compile(
    rf"(?<![\w./@-])({'|'.join(_MANAGERS)}) ([a-z-][^`\n#&|;]*?)(?= *(?:[`\n#&|;]|\Z))"
)
_NOT_ABOUT_THE_PROJECT = frozenset({"-g", "--global", "global", "dlx", "create", "--prefix"})
_WRAPPER = re.compile(r"\w+ run $")
_DECLARED = re.compile(r'"packageManager"\s*:\s*"(\w+)@')


@dataclass(eq=False)
class ManagerClaim(Claim):
    """Its name is the manager's, and its text is the whole command."""

    # Where the command runs.
    folder: str

    @property
    def arguments(self) -> list[str]:
        return self.text.split()[1:]


class Managers:
    names_in = None

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def claims_in(self, page: Page) -> Iterator[ManagerClaim]:
        if page.doc.published or not page.is_grounded or _is_about_a_library(page):
            return
        for command in page.commands:
            first = command.words[0].start
            # The reader of commands drops a wrapper such as `poetry run`.
            start = _WRAPPER.search(page.doc.text[max(first - 12, 0) : first])
            first -= len(start[0]) if start else 0
            if not (match := _COMMAND.match(page.doc.text, first, command.words[-1].end)):
                continue
            words = match[2].split()
            is_listed = matches_any_glob(words[0], _MANAGERS[match[1]]["commands"])
            if is_listed and _NOT_ABOUT_THE_PROJECT.isdisjoint(words):
                folder, place = join(page.doc.home, command.folder), match.span()
                if folder in self._tree.folders:
                    yield ManagerClaim(
                        page, command.block, *place, match[1], Setting.COMMAND, folder
                    )

    def false_now(self, claims: Sequence[ManagerClaim]) -> Iterator[ManagerClaim]:
        for claim in claims:
            if not self.manager_for(claim):
                continue
            if self._installs_the_project(claim):
                claim.pass_over("how_users_install_it")
            elif _lists_managers(claim):
                claim.pass_over("one_of_several_managers")
            elif self._is_used_nearby(claim):
                claim.pass_over("used_in_a_folder_that_the_text_names")
            else:
                yield claim

    def manager_for(self, claim: ManagerClaim) -> str | None:
        """The one other manager that rules where the command runs."""
        family = _MANAGERS[claim.name]["family"]
        for folder in ancestors(f"{claim.folder}/." if claim.folder else "."):
            if found := {
                each for each in self._used_in(folder) if _MANAGERS[each]["family"] == family
            }:
                return found.pop() if len(found) == 1 and claim.name not in found else None
        return None

    def _used_in(self, folder: str) -> set[str]:
        paths = (join(folder, name) for name in _FILES)
        found = (_manager_of(FileVersion.in_tree(self._tree, path)) for path in paths)
        return {name for name in found if name in _MANAGERS}

    def _is_used_nearby(self, claim: ManagerClaim) -> bool:
        return any(claim.name in self._used_in(f) for f in claim.page.folders_near(claim.block))

    def _installs_the_project(self, claim: ManagerClaim) -> bool:
        paths = (join(claim.folder, name) for name in ("package.json", "pyproject.toml"))
        manifests = filter(None, (manifest_in(FileVersion.in_tree(self._tree, p)) for p in paths))
        is_adding = claim.arguments[0] in ("install", "i", "add")
        return is_adding and any(each.name in claim.arguments[1:] for each in manifests)

    def reads(self, path: str) -> bool:
        return path.endswith(_FILES) and name_of(path) in _FILES

    def upheld_by(self, file: FileVersion, claims: Sequence[ManagerClaim]) -> list[ManagerClaim]:
        folder = folder_of(file.path)
        below = [c for c in claims if not folder or f"{c.folder}/".startswith(f"{folder}/")]
        return [claim for claim in below if claim.name == _manager_of(file)]


def _is_about_a_library(page: Page) -> bool:
    """The further pages of a skill tell how to set up its subject, in any project."""
    return bool(page.doc.bundle) and name_of(page.doc.path) != "SKILL.md"


def _lists_managers(claim: ManagerClaim) -> bool:
    """Whether the lines around it name three or more, as a table for any project does."""
    source = claim.page.doc.source
    line = claim.span.line
    nearby = "\n".join(source.lines[max(line - 5, 0) : line + 4])
    return len(_MANAGERS.keys() & set(re.findall(r"\w+", nearby))) >= 3


def _manager_of(file: FileVersion) -> str:
    if name_of(file.path) != "package.json":
        return _BY_FILE[name_of(file.path)] if file.blob else ""
    return declared[1] if (declared := _DECLARED.search(file.text)) else ""


def rewritten(claim: ManagerClaim, manager: str) -> str | None:
    """The same command for another manager, where there is one right answer."""
    written = " ".join(claim.arguments)
    for job, spellings in _MANAGERS[claim.name]["ways"].items():
        if not (new := _MANAGERS[manager]["ways"].get(job)):
            continue
        # Managers differ in their flags, and in how they pass them to a script.
        tail = {"exec*": r"( [^-].*)", "add*": r"((?: [^-\s]\S*)+)", "run*": r"( [^-\s]\S*)"}
        if match := re.fullmatch(f"(?:{'|'.join(spellings)}){tail.get(job, '()')}", written):
            return f"{manager} {new[0]}{match[1]}"
    return None
