"""Following references to the features of Kiro, spec-kit and OpenSpec."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from trueup.auditors.specs import layout
from trueup.auditors.specs.feature import Feature, Peers, Reference
from trueup.auditors.specs.model import Certainty, Citation, CitedId, Format, Placement, Region
from trueup.model import Source
from trueup.repo.tree import Tree, ancestors

_SEPARATOR = re.compile(r"""["`]?[ \t]*+(?:,[ \t]*+and\b|[:,;&(]|and\b)?[ \t]*+""")
_FOLDERS = re.compile(r"""["`]?((?:[\w.-]{1,100}+/){1,6})""")
# What opens a task or a part of a design.
_OPENING = re.compile(r"[ \t]*+(?:#|[-*+] \[.\])")
_LONGEST_TASK = 30


class Features:
    """All the features of a tree."""

    def __init__(self, tree: Tree, features: Iterable[Feature]) -> None:
        self._tree = tree
        self.all = list(features)
        grouped: dict[tuple[str, Format], list[Feature]] = {}
        for each in self.all:
            grouped.setdefault((each.home, each.format), []).append(each)
        self.peers = {key: Peers(group) for key, group in grouped.items()}
        self._around: dict[str, list[Peers]] = {}
        self._roots = {each.root for each in self.all}
        self.by_document = {path: each for each in self.all for path in each.documents}
        self._references: dict[str, list[Citation]] = {}
        for each in self.all:
            each.mark_statuses(c for path in each.task_files for c in self.in_document(path))

    def around(self, path: str) -> list[Peers]:
        """The features that a file can refer to, the nearest first."""
        folder = path.rpartition("/")[0]
        if folder not in self._around:
            keys = ((home, each) for home in ancestors(path) for each in Format)
            self._around[folder] = [self.peers[key] for key in keys if key in self.peers]
        return self._around[folder]

    def is_code(self, path: str) -> bool:
        """A contract or a script in a feature's folder is part of the spec."""
        return self._roots.isdisjoint(ancestors(path)) and not layout.is_tooling(path)

    @cached_property
    def search_words(self) -> set[str]:
        return {word for each in self.peers.values() for word in each.kind.search_words(each)}

    def in_code(self, source: Source) -> Iterator[tuple[Format, Reference]]:
        """The references in free text."""
        if not self.is_code(source.path):
            return
        nearest = {each.kind.format: each for each in reversed(self.around(source.path))}
        for kind, peers in nearest.items():
            for mention, feature in peers.kind.references_in_code(source.text, peers):
                if peers.defining(mention.id) or not self._is_elsewhere(mention, peers):
                    yield kind, (mention, feature)

    def in_document(self, path: str) -> list[Citation]:
        """The references of a task list, a design or a delta."""
        if path not in self._references:
            source, owner = self._tree.try_read(path), self.by_document[path]
            self._references[path] = list(self._read(source, owner)) if source else []
        return self._references[path]

    def qualified(self, source: Source, start: int) -> Iterator[tuple[Format, Reference]]:
        """The list of `FEATURE/ID` from this offset on. A further bare ID has the same feature."""
        if not self.all:
            return
        text, feature = source.text, None
        groups = list(dict.fromkeys((*self.around(source.path), *self.peers.values())))
        while groups and (separator := _SEPARATOR.match(text, start)):
            if folders := _FOLDERS.match(text, separator.end()):
                found = _in_feature(text, folders, groups)
                if not found:
                    yield from _in_unknown_feature(text, folders, groups)
                    return
                mention, feature = found
            elif feature and (bare := feature.id_at(text, separator.end())):
                # A remark may follow the list, so a word or a number needs both signs of an ID.
                is_plain = feature.format is Format.OPENSPEC or bare.id.isdigit()
                signs = "," in separator[0], bool(feature.lookup(bare.id))
                if not (all(signs) if is_plain else any(signs)):
                    return
                mention = bare
            else:
                return
            yield feature.format, (mention, feature)
            start = mention.end

    def _is_elsewhere(self, mention: CitedId, peers: Peers) -> bool:
        """Another package of the repository defines it, so there is no telling what it means."""
        others = (each for each in self.peers.values() if each.kind is peers.kind)
        return any(each is not peers and each.defining(mention.id) for each in others)

    def _read(self, source: Source, owner: Feature) -> Iterator[Citation]:
        peers = self.peers[owner.home, owner.format]
        is_binding = owner.is_binding(source.path)
        for mention, feature in owner.references_in(source, peers):
            if not is_binding:
                mention = mention._replace(certainty=Certainty.GUESSED)
            locate = _passage_finder(source, mention.start)
            yield from citations_for(source, owner.format, (mention, feature), False, locate)


def citations_for(
    source: Source, kind: Format, reference: Reference, test: bool, locate: Callable[[], Region]
) -> Iterator[Citation]:
    mention, feature = reference
    span = source.span(mention.start, mention.end)
    bounds = (mention.id, mention.through) if mention.through else None
    root = feature.root if feature else ""
    for name in feature.resolve(mention) if feature else [mention.id]:
        yield Citation(name, span, test, locate, root, bounds, kind, mention.certainty)


def _in_feature(
    text: str, folders: re.Match[str], groups: list[Peers]
) -> tuple[CitedId, Feature] | None:
    """Capabilities nest, and a heading may hold a slash, so the longest name that fits is taken."""
    parts = folders[1].split("/")
    found = []
    for count in range(len(parts) - 1, 0, -1):
        name = "/".join(parts[:count])
        for feature in (each for peers in groups for each in peers.called(name)):
            if mention := feature.id_at(text, folders.start(1) + len(name) + 1):
                found.append((mention, feature))
    defined = (each for each in found if each[1].lookup(each[0].id))
    return next(defined, found[0] if found else None)


def _in_unknown_feature(
    text: str, folders: re.Match[str], groups: list[Peers]
) -> Iterator[tuple[Format, Reference]]:
    """It is a slip if some feature has that ID. Otherwise it may be a path, or `HTTP/1.1`."""
    if folders[1].isupper():
        return
    for peers in groups:
        for feature in peers.features:
            mention = feature.id_at(text, folders.end())
            if mention and feature.lookup(mention.id):
                whole = CitedId(text[folders.start(1) : mention.end], folders.start(1), mention.end)
                yield feature.format, (whole, None)
                return


def _passage_finder(source: Source, offset: int) -> Callable[[], Region]:
    def locate() -> Region:
        """A line that only lists IDs says nothing without the task or the heading above it."""
        line = source.line_of(offset)
        above = range(line, max(0, line - _LONGEST_TASK), -1)
        first = next((n for n in above if _OPENING.match(source.line(n))), line)
        is_sentence = len(re.findall(r"[^\W\d_]{2,}", source.line(line)[:300])) > 3
        return Region(source.path, line if is_sentence else first, line, Placement.BODY, None)

    return locate
