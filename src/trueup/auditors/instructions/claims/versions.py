"""Claims about the version of a runtime, a tool or a dependency."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trueup.auditors.instructions.claims.driver import is_installed
from trueup.auditors.instructions.claims.excuses import is_worded
from trueup.auditors.instructions.claims.model import Claim, Setting
from trueup.auditors.instructions.page import Page
from trueup.facts.files import folder_of
from trueup.facts.pin_files import pin_files_of
from trueup.facts.pins import Pin, dependency_pins_in, pins_in, tool_named
from trueup.repo.timeline import FileVersion
from trueup.repo.tree import Tree, ancestors

_DIGIT = re.compile(r"\d")
_STATED = re.compile(
    r"""(?<![\w/.@-])(?P<tool>\.?@?[A-Za-z][\w./-]{0,60}?)
    (?:(?P<tag>:)|@|[*`:|]*\ [*`(|\ ]{0,4}(?:(?:CSS|version):?[*`\ ]{1,4})?)
    (?P<at_least>(?:>=|≥)\ ?)?[v^~]?(?P<version>\d{1,3}(?:\.\d+){0,2})(?!\.?\d|[a-z%])
    (?P<or_later>(?:\.x)?[*`]*(?:\+|\ (?:or|and)\ (?:later|newer|higher|above|up)|\ ?[-–]\ ?\d))?
    (?P<choice>(?:/|,?\ (?:or|and)\ |,\ )v?\d)?""",
    re.VERBOSE,
)


@dataclass(eq=False)
class VersionClaim(Claim):
    """Its name is the tool's, and its text is the version."""

    is_floor: bool
    is_image: bool

    @property
    def subject(self) -> str:
        return f"{self.name} {self.text}"

    def agrees_with(self, pin: Pin) -> bool:
        """Whether one version is the other, perhaps with fewer digits."""
        return all(a == b for a, b in zip(numbers(self.text), numbers(pin.version), strict=False))

    def is_below(self, pin: Pin) -> bool:
        return not self.agrees_with(pin) and numbers(self.text) < numbers(pin.version)

    def concerns(self, pin: Pin) -> bool:
        """An image's tag is held against images, and a floor against floors."""
        if pin.tool != self.name or (self.is_image and not pin.is_image):
            return False
        return pin.is_floor or not self.is_floor

    def restated(self, pin: Pin) -> str:
        """The pin's version, with as many digits as the text gives."""
        return ".".join(pin.version.split(".")[: self.text.count(".") + 1])


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


class Versions:
    names_in = None

    def __init__(self, tree: Tree) -> None:
        self._files = {p: FileVersion.in_tree(tree, p) for p in pin_files_of(tree)}
        self._pins: dict[tuple[str, str], list[Pin]] = {}
        self._sources: dict[tuple[Page, str], list[str]] = {}

    def claims_in(self, page: Page) -> Iterator[VersionClaim]:
        if is_installed(page):
            return
        for block in page.doc.blocks:
            if not _DIGIT.search(page.doc.text, block.start, block.end):
                continue
            for match in _STATED.finditer(page.doc.text, block.start, block.end):
                is_floor, is_image = (
                    bool(match["at_least"] or match["or_later"]),
                    bool(match["tag"]),
                )
                setting = Setting.SAMPLE if block.kind == "code" else Setting.PROSE
                place, tool = match.span("version"), tool_named(match["tool"])
                if not match["choice"]:
                    yield VersionClaim(page, block, *place, tool, setting, is_floor, is_image)

    def false_now(self, claims: Sequence[VersionClaim]) -> Iterator[VersionClaim]:
        for claim in claims:
            pins = [pin for _, pin in self.present_pins(claim)]
            if not pins or any(map(claim.agrees_with, pins)):
                continue
            if is_worded(claim, "milestone"):
                claim.pass_over("version_of_a_feature")
            elif not claim.is_floor and all(p.is_floor and not claim.is_below(p) for p in pins):
                claim.pass_over("within_the_range")
            else:
                yield claim

    def present_pins(self, claim: VersionClaim) -> Iterator[tuple[str, Pin]]:
        """The pins that a claim may be about, with their files, the nearest first."""
        for path in self._pinned_in(claim):
            for pin in self.pins_for(claim, self._files[path]):
                yield path, pin

    def _pinned_in(self, claim: VersionClaim) -> list[str]:
        """The files above the page that pin the tool, or else those below it."""
        page, tool = claim.page, claim.name
        if (page, tool) not in self._sources:
            folders = ancestors(page.doc.path)
            near = [p for p in self._files if folder_of(p) in folders]
            near.sort(key=lambda path: -path.count("/"))
            below = (p for p in self._files if p.startswith(f"{page.doc.home}/".lstrip("/")))
            found = [path for path in near if self._pins_of(tool, self._files[path])]
            found = found or [path for path in below if self._pins_of(tool, self._files[path])]
            self._sources[page, tool] = found
        return self._sources[page, tool]

    def pins_for(self, claim: VersionClaim, file: FileVersion) -> list[Pin]:
        return list(filter(claim.concerns, self._pins_of(claim.name, file)))

    def _pins_of(self, tool: str, file: FileVersion) -> list[Pin]:
        if (key := (file.path, file.blob)) not in self._pins:
            self._pins[key] = list(pins_in(file))
        found = [pin for pin in self._pins[key] if pin.tool == tool]
        if found or tool not in file.text:
            return found
        return [pin for pin in dependency_pins_in(file) if pin.tool == tool]

    def reads(self, path: str) -> bool:
        return path in self._files

    def upheld_by(
        self, file: FileVersion, claims: Sequence[VersionClaim]
    ) -> Iterator[VersionClaim]:
        for claim in claims:
            is_near = file.path in self._pinned_in(claim)
            if is_near and any(map(claim.agrees_with, self.pins_for(claim, file))):
                yield claim
