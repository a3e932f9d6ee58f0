"""The lists in trueup's tables: words in one string, in which `*` stands for any text."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache


def matches_any_glob(name: str, words: str) -> bool:
    """Whether `name` is one of `words`, in any case."""
    return _matcher(words)(name.lower())


@cache
def _matcher(words: str) -> Callable[[str], bool]:
    # This runs for each file and each table, so only what needs a regular expression gets one.
    listed = words.lower().split()
    exact = frozenset(word for word in listed if "*" not in word)
    endings = tuple(word[1:] for word in listed if word[0] == "*" and "*" not in word[1:])
    rest = [(max(word.split("*"), key=len), word) for word in listed if "*" in word[1:]]

    def matches(name: str) -> bool:
        if name in exact or name.endswith(endings):
            return True
        for hint, word in rest:  # noqa: SIM110 (a loop is faster than `any`)
            if hint in name and fnmatchcase(name, word):
                return True
        return False

    return matches
