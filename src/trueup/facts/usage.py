"""Which of many names the code still holds, from one pass over the tree."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from functools import lru_cache

from trueup.facts.agent_files import is_prose
from trueup.facts.definitions import spellings_of, value_of
from trueup.facts.file_kinds import is_binary, is_test
from trueup.facts.foreign import is_foreign
from trueup.repo.timeline import FileVersion
from trueup.repo.tree import Tree
from trueup.text.comments import comments_in
from trueup.text.words import WordSet, words_in

# Up to this many words, a search for each is quicker than splitting a file into words.
_FEW = 6
# For more files than this, one search by git is quicker than reading each.
_MANY_FILES = 200
_SAMPLE_PER_NAME, _MOST_RECENT = 4, 500
_IN_A_NAME, _IN_A_HYPHENATED_NAME = re.compile(r"\w"), re.compile(r"[\w-]")
# Records of what once was, and of what other people's packages need.
_RECORD = re.compile(
    r"[.-]lock(?:b|\.\w+)?$|(?:^|/)go\.sum$|\.(?:txt|rst|adoc|snap|map|svg|jsonl|log|patch|ipynb)$"
    r"|(?i:change-?log)"
)

Uses = Callable[[FileVersion, str], bool]


def in_code(file: FileVersion, places: Iterable[int]) -> bool:
    """Whether one of these offsets lies outside comments."""
    text = file.text
    for place in places:
        start = text.rfind("\n", 0, place) + 1
        end = text.find("\n", place) + 1 or len(text)
        # Most lines can be judged alone. The others may lie in a docstring or a block comment.
        if text[start:end].lstrip().startswith("*") or text.count('"""', 0, start) % 2:
            start, comments = 0, _comments_in_whole(file)
        else:
            comments = comments_in(file.path, text[start:end])
        if not any(first <= place - start < last for first, last in comments):
            return True
    return False


@lru_cache(maxsize=1)
def _comments_in_whole(file: FileVersion) -> list[tuple[int, int]]:
    return comments_in(file.path, file.text)


def holds(file: FileVersion, word: str) -> bool:
    """Whether `word` stands in the code, other than as a part of a longer name."""
    edge = _IN_A_HYPHENATED_NAME if "-" in word else _IN_A_NAME
    return in_code(file, _places_of(word, file.text, edge))


def _places_of(word: str, text: str, edge: re.Pattern[str]) -> Iterator[int]:
    """Compiling a pattern for each word would take longer than all of the searching."""
    place = text.find(word)
    while place >= 0:
        if not (place and _IN_A_NAME.match(text, place - 1)) and not edge.match(
            text, place + len(word)
        ):
            yield place
        place = text.find(word, place + 1)


class NameSearch:
    """Tells from one pass over a file which of many names it may hold."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = frozenset(names)
        self._by_word: dict[bytes, dict[str, set[bytes]]] = {}
        all_words: set[bytes] = set()
        for name in self.names:
            for spelling in spellings_of(name):
                if words := set(words_in(spelling.encode())):
                    needed = words.union(words_in(value_of(name).encode()))
                    self._by_word.setdefault(max(sorted(words), key=len), {})[name] = needed
                    all_words |= needed
        self._all_words = WordSet(all_words)

    @property
    def words(self) -> list[str]:
        """A file that holds one of the names holds one of these."""
        return [word.decode() for word in self._by_word]

    def candidates(self, version: FileVersion, among: Set[str]) -> set[str]:
        data = version.peek()
        if len(self._by_word) <= _FEW and not any(word in data for word in self._by_word):
            return set()
        held = self._all_words.held_in(data)
        found = (self._by_word[word].items() for word in self._by_word.keys() & held)
        return {name for each in found for name, words in each if name in among and words <= held}


def unused(tree: Tree, names: Iterable[str], uses: Uses) -> set[str]:
    """The names that no file of code or configuration `uses`, going by its path and its content."""
    searches, test = tree.searches, f"{uses.__module__}.{uses.__qualname__}"
    by_run: dict[int, set[str]] = {}
    for name in names:
        found, run = searches.recall(f"{test} {name}")
        if not found:
            by_run.setdefault(run, set()).add(name)
    gone: set[str] = set()
    for run, sought in by_run.items():
        # A name whose last known user changed is most often still in that file.
        recent = [] if run else tree.recently_changed[:_MOST_RECENT]
        users = _first_users(tree, recent, sought, uses)
        if left := sought - users.keys():
            users |= _search(tree, searches.changed_since(run), left, uses)
        gone |= sought - users.keys()
        for name in sought:
            found = [users[name]] if name in users else []
            searches.keep(f"{test} {name}", found, is_complete=not found)
    return gone


def _search(tree: Tree, paths: list[str], names: set[str], uses: Uses) -> dict[str, str]:
    """A few files have the common names. Git finds the files with the rare ones far sooner."""
    if len(paths) <= _MANY_FILES:
        return _first_users(tree, paths, names, uses)
    sample = paths[:: len(paths) // min(_SAMPLE_PER_NAME * len(names), _MANY_FILES)]
    users = _first_users(tree, sample, names, uses)
    if left := names - users.keys():
        holders = set(tree.may_hold_words(NameSearch(left).words)).difference(sample)
        users |= _first_users(tree, filter(holders.__contains__, paths), left, uses)
    return users


def _first_users(tree: Tree, paths: Iterable[str], names: set[str], uses: Uses) -> dict[str, str]:
    left, users, search = set(names), {}, NameSearch(names)
    # Tests come last: they are long, and most names that they hold are in the code too.
    for path in tree.in_turn(sorted(filter(_is_live, paths), key=is_test)):
        file = FileVersion.in_tree(tree, path)
        for name in search.candidates(file, left):
            if uses(file, name) and not tree.is_own_report(path):
                users[name] = path
                left.remove(name)
        if not left:
            break
    return users


def _is_live(path: str) -> bool:
    return not (is_prose(path) or is_binary(path) or is_foreign(path) or _RECORD.search(path))
