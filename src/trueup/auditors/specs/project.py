"""One project's requirements. A repository may hold several projects, each with its own IDs."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from trueup.auditors.specs.arrows import read_overlay
from trueup.auditors.specs.experimental import Experimental, read_experimental
from trueup.auditors.specs.ids import Parts, family_of, parts_of
from trueup.auditors.specs.meaning import SHALL, STRICT_SHALL, similarity
from trueup.auditors.specs.model import Flaw, Overlay, Requirement
from trueup.auditors.specs.ownership import Owners
from trueup.auditors.specs.requirements import read_spec_file
from trueup.model import UnreadableError
from trueup.repo.tree import Tree


class Project:
    def __init__(self, tree: Tree, root: str, spec_files: Iterable[str]) -> None:
        self._tree = tree
        self.root = root
        self.overlay: Overlay = read_overlay(tree, root)
        indexed = (path for segment in self.overlay.segments for path in segment.spec_files)
        # A link and its target are one file.
        real = {tree.resolve(path) or path for path in (*spec_files, *indexed)}
        self.spec_files = sorted(real)
        self.flaws: list[Flaw] = []
        self.unreadable: list[UnreadableError] = []
        # Every definition in the order of the files, so a duplicate ID appears twice.
        self.requirements = self._read()
        self.by_id = {each.id: each for each in reversed(self.requirements)}
        self._aliases = {alias: each for each in self.requirements for alias in each.aliases}

    @cached_property
    def experimental(self) -> Experimental:
        return read_experimental(self._tree, self.root)

    @cached_property
    def families(self) -> frozenset[str]:
        return frozenset(map(family_of, self.by_id))

    @cached_property
    def duplicates(self) -> frozenset[str]:
        return frozenset(each.id for each in self.requirements if self.by_id[each.id] is not each)

    def lookup(self, name: str) -> Requirement | None:
        """The requirement with this ID or alias."""
        return self.by_id.get(name) or self._aliases.get(name)

    def between(self, first: str, last: str) -> list[str]:
        """The IDs that are defined within a range."""
        low, high = sorted((parts_of(first), parts_of(last)))
        if low.series != high.series:
            return [name for name in (first, last) if name in self.by_id]
        start = bisect_left(self._in_order, (low, ""))
        end = bisect_right(self._in_order, (high._replace(suffix=high.suffix or "~"), "~"))
        return [name for _, name in self._in_order[start:end]]

    @cached_property
    def _in_order(self) -> list[tuple[Parts, str]]:
        return sorted((parts_of(name), name) for name in self.by_id)

    def _read(self) -> list[Requirement]:
        found: list[Requirement] = []
        for path in self.spec_files:
            try:
                spec_file = read_spec_file(self._tree.read(path))
            except UnreadableError as error:
                self.unreadable.append(error)
                continue
            found += spec_file.requirements
            self.flaws += spec_file.flaws
        owners = Owners(self._tree, self.overlay, self.spec_files)
        return [
            replace(each, root=self.root, segment=owners.segment_of(each))
            for each in _without_echoes(found)
        ]


def _without_echoes(found: list[Requirement]) -> list[Requirement]:
    """Drop the lines of summaries, which repeat an ID that is defined in earnest elsewhere."""
    best: dict[str, Requirement] = {}
    for each in found:
        if each.id not in best or _weight(each) > _weight(best[each.id]):
            best[each.id] = each
    # `| SHA-256 | Hashes the body |` has the form of a requirement, but not the look of one.
    families = {family_of(each.id) for each in best.values() if _weight(each) or each.marker_span}
    return [
        each
        for each in found
        if family_of(each.id) in families or re.search(r"-0\d|\.\d", each.id)
        if each is best[each.id] or _is_rival(each, best[each.id])
    ]


def _weight(requirement: Requirement) -> int:
    if requirement.marker_span and not requirement.verbatim.lstrip().startswith("|"):
        return 2
    return int(bool(SHALL.search(requirement.text)))


def _is_rival(one: Requirement, best: Requirement) -> bool:
    if _weight(one) in (0, _weight(best)):
        return _weight(one) > 0
    return similarity(one.text, best.text) < 0.8 and bool(STRICT_SHALL.search(one.text))
