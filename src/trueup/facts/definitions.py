"""The names that files define. Patterns suffice here, and cost a commit no parser.

A name is spelled as a text would quote it: `CartStore`, `SHOP_PORT` or `--dry-run`. A subcommand is
`$ sync`, and a setting with its value is `retries = 3`.
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from trueup.facts.foreign import is_foreign
from trueup.repo.change import Change
from trueup.repo.history import History
from trueup.repo.tree import Tree
from trueup.text.bundled import bundled_table

SOURCE_EXTENSIONS = frozenset(
    """
    c cc cjs cpp cs cts dart ex exs go h hpp java js jsx kt kts lua mjs mts php py pyi rake rb rs
    scala sh svelte swift ts tsx vue zig
    """.split()
)
_MAX_OCCURRENCES = 50


class Sort(StrEnum):
    """If a file defines a name in two ways, the first of these counts."""

    CODE = "name"
    VARIABLE = "environment variable"
    FLAG = "flag"
    SUBCOMMAND = "subcommand"
    # A configuration key, a field, or a string under which something is registered.
    KEY = "key"
    VALUE = "value"


class Definition(NamedTuple):
    sort: Sort
    # Where the name stands, as the file spells it.
    start: int
    end: int


def is_source(path: str) -> bool:
    return path.rpartition(".")[2] in SOURCE_EXTENSIONS


def can_define(path: str) -> bool:
    return bool(_family(path)) and not is_foreign(path)


def _family(path: str) -> str:
    """The extension that stands for a file in the table, if any does."""
    name = path.rpartition("/")[2]
    extension = name.rpartition(".")[2]
    if extension in SOURCE_EXTENSIONS:
        return "" if name.endswith(".min.js") else extension
    if name.startswith(".env"):
        return "env"
    is_listed = extension in _settings_extensions()
    return extension if is_listed and not re.search(_table()["not_settings"], path) else ""


@cache
def _settings_extensions() -> frozenset[str]:
    return frozenset(_table()["settings"].split())


def _table() -> dict[str, Any]:
    return bundled_table("trueup.facts", "definitions.toml")


@cache
def _entries(family: str, sort: Sort) -> list[dict[str, str]]:
    def applies(files: list[str]) -> bool:
        return family in files or ("source" in files and family in SOURCE_EXTENSIONS)

    return [each for each in _table()[sort.name.lower()] if applies(each["files"].split())]


@lru_cache(maxsize=8)
def _patterns(path: str, text: str, *sorts: Sort) -> list[tuple[Sort, re.Pattern[str]]]:
    """Those that may match in a file. The others are not even compiled."""
    return [
        (sort, re.compile(entry["pattern"], re.MULTILINE | re.VERBOSE))
        for sort in sorts
        for entry in _entries(_family(path), sort)
        if "needs" not in entry or any(word in text for word in entry["needs"].split())
    ]


def definitions_in(path: str, text: str) -> dict[str, Definition]:
    found: dict[str, Definition] = {}
    for name, definition in _definitions(_patterns(path, text, *Sort), text, 0, len(text)):
        found.setdefault(name, definition)
    return found


def sort_in(path: str, text: str, name: str) -> Sort | None:
    """How a file defines one name. This reads only the lines around it, which is far quicker."""
    if is_option := name.startswith(("--", "$ ")):
        sorts = [Sort.FLAG if name[0] == "-" else Sort.SUBCOMMAND]
    else:
        sorts = [Sort.VALUE] if " = " in name else [Sort.CODE, Sort.VARIABLE, Sort.KEY]
    # What declares an option may stand some lines above it.
    reach = 400 if is_option else 40
    found = set()
    if not any(_entries(_family(path), sort) for sort in sorts):
        return None
    matches = (match for each in _occurrences(name) for match in each.finditer(text))
    for match in islice(matches, _MAX_OCCURRENCES):
        patterns = _patterns(path, text, *sorts)
        start = text.rfind("\n", 0, max(match.start() - reach, 0)) + 1
        end = text.find("\n", match.end() + reach // 4) + 1 or len(text)
        found |= {d.sort for n, d in _definitions(patterns, text, start, end) if n == name}
        if sorts[0] in found:
            break
    return next((sort for sort in sorts if sort in found), None)


def spellings_of(name: str) -> set[str]:
    """The ways in which a definition may write a name."""
    word = word_of(name)
    if not name.startswith(("--", "$ ")):
        return {word}
    word = word.removeprefix("--")
    return {word, word.replace("-", "_"), word.title().replace("-", "")}


@cache
def _occurrences(name: str) -> list[re.Pattern[str]]:
    """Where a definition may stand. Each starts with the word, which makes its search quick."""
    form = r"{0}\b(?<!\w{0})"
    if name.startswith(("--", "$ ")):  # These are often common words.
        form = r"""{0}(?:(?<=["']{0})[ "']|(?<=--{0})|(?<=def {0})\(|(?<=\s{0})(?:[:(,]| \{{))"""
    value = re.escape(value_of(name))
    rest = value and f"(?=.{{0,100}}{value})"
    return [re.compile(form.format(re.escape(word)) + rest) for word in sorted(spellings_of(name))]


def _definitions(
    patterns: Iterable[tuple[Sort, re.Pattern[str]]], text: str, start: int, end: int
) -> Iterator[tuple[str, Definition]]:
    for sort, pattern in patterns:
        for match in pattern.finditer(text, start, end):
            group = match.lastindex or 0
            name = _spelled(sort, match[group])
            definition = Definition(sort, *match.span(group))
            yield f"{match[1]} = {name}" if sort is Sort.VALUE else name, definition


def _spelled(sort: Sort, written: str) -> str:
    if sort is Sort.VALUE:
        return written.strip("\"'")
    if sort not in (Sort.FLAG, Sort.SUBCOMMAND):
        return written
    # Libraries make `dry-run` of a parameter `dry_run` or a variant `DryRun`.
    if written[0].isupper():
        written = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", written).lower()
    name = written if written.startswith("--") else written.replace("_", "-")
    return f"$ {name}" if sort is Sort.SUBCOMMAND else f"--{name.removeprefix('--')}"


def word_of(name: str) -> str:
    """The part of a name that every text which quotes it holds."""
    return name.removeprefix("$ ").partition(" = ")[0]


def value_of(name: str) -> str:
    """Empty, unless the name is a setting with its value."""
    return name.partition(" = ")[2]


def removed_words(change: Change, tree: Tree, history: History) -> Iterator[str]:
    """The `word_of` each name that a changed file no longer defines.

    This spares the decoder. Outside UTF-8, a name then ends at its first letter beyond ASCII.
    """

    def text_of(data: bytes) -> str:
        text = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode(errors="replace")
        return text.lstrip("\ufeff\ufffd")

    if change.base_commit and (base := history.at(change.base_commit)):
        for path in filter(_family, change.modified | change.removed):
            before, after = text_of(base.peek(path)), text_of(tree.peek(change.new_path(path)))
            if not set(before.split("\n")) <= set(after.split("\n")) and can_define(path):
                lost = definitions_in(path, before).keys() - definitions_in(path, after)
                yield from map(word_of, lost)
