"""Glob patterns, matched against paths with forward slashes."""

import re
from collections.abc import Iterable
from functools import cache

from trueup.model import TrueupError

MAX_ALTERNATIVES = 1000
MAX_STARS = 4


class GlobError(TrueupError):
    """A pattern is too intricate to match in bounded time."""


def is_glob(text: str) -> bool:
    return bool(re.search(r"[*?]|\{[^{}]*,", text))


def literal_folder(pattern: str) -> str:
    """The leading folders of a pattern, up to its first wildcard."""
    return re.split(r"[*?\[{(]", pattern, maxsplit=1)[0].rpartition("/")[0]


@cache
def compile_glob(pattern: str) -> re.Pattern[str]:
    """`**`, braces and extended globs work, and `*` also matches a leading dot."""
    from wcmatch import glob

    # Each further star in one segment multiplies the time that a failing match takes.
    crowded = any(segment.count("*") > MAX_STARS for segment in re.split("[/,]", pattern))
    if crowded or pattern.count("**") > 2 * MAX_STARS or len(pattern) > 2000:
        raise GlobError(f"`{pattern[:80]}` is too long, or has too many wildcards")
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.EXTGLOB | glob.FORCEUNIX
    try:
        expressions, _ = glob.translate(pattern, flags=flags, limit=MAX_ALTERNATIVES)
        return re.compile("|".join(f"(?:{each})" for each in expressions) or "(?!)")
    except Exception as error:  # wcmatch keeps its exception classes private.
        raise GlobError(f"`{pattern[:80]}` can't be expanded: {error}") from error


def matches_any_path(pattern: str, paths: Iterable[str]) -> bool:
    # A plain test of the ending, and of one word, spares nearly every path the regular expression.
    ending = re.split(r"[*?\]})\\]", pattern)[-1].lstrip("/")
    word = max(re.split(r"[*?/]", re.split(r"[\[{(\\]", pattern)[0].rstrip("@!+")), key=len)
    candidates = [path for path in paths if path.endswith(ending) and word in path]
    return bool(candidates) and any(map(compile_glob(pattern).match, candidates))


def matches_ignore_patterns(path: str, patterns: tuple[str, ...]) -> bool:
    """Match as .gitignore does: a name matches at any depth, and a folder covers its files."""
    matched = False
    for pattern in patterns:
        body, plain = _as_glob(pattern)
        if plain in path and any(matches_any_path(each, [path]) for each in (body, f"{body}/**")):
            matched = not pattern.startswith("!")
    return matched


@cache
def _as_glob(pattern: str) -> tuple[str, str]:
    """An ignore pattern as a glob, and plain text that every path which it covers holds."""
    body = pattern.removeprefix("!").replace("\\", "/").rstrip("/")
    body = body.removeprefix("./").lstrip("/") if "/" in body else f"**/{body}"
    ending = re.split(r"[*?\]})]", body)[-1].rpartition("/")[2]
    return body, max(literal_folder(body), ending, key=len)
