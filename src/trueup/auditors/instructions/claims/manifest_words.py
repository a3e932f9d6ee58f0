"""The words of a project's manifests, then and now, among which are its packages' names."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from zlib import adler32, crc32

from trueup.auditors.contract import Context
from trueup.facts.pin_files import pin_files_of
from trueup.repo import cache
from trueup.repo.timeline import FileVersion, Timeline

WORD = re.compile(r"(?<![\w@./-])@?[A-Za-z][\w./-]*\w")


def package_in(word: str) -> str:
    """A scoped package is also named by a path into it."""
    return "/".join(word.split("/")[:2]) if word.startswith("@") else word


@lru_cache(maxsize=50_000)
def code_of(word: str) -> int:
    """Stands for a word in the cache, which holds no text from a file."""
    data = package_in(word).lower().encode(errors="replace")
    return crc32(data) << 32 | adler32(data)


def words_of(texts: Iterable[str]) -> set[str]:
    words = set(WORD.findall("\n".join(texts).lower()))
    return {short for word in words for short in short_names(word)}


def short_names(name: str) -> list[str]:
    """People leave out a Go module's host, and often its owner and its version."""
    if "/" not in name:
        return [name]
    host, *parts = re.sub(r"/v\d+$", "", name).split("/")
    if "." not in host or not parts:
        return [name]
    return [name, "/".join([host, *parts]), "/".join(parts[-2:]), parts[-1]]


def present_codes(context: Context) -> set[int]:
    tree, key = context.tree, context.repo.history_key
    paths = [path for path in pin_files_of(tree) if not tree.is_link(path)]
    source = cache.digest(" ".join(map(tree.blob_of, paths)))
    known_source, known = cache.load("present-words", key) or ("", [])
    if known_source == source:
        return set(known)
    codes, are_read = _codes_of(FileVersion.in_tree(tree, path) for path in paths)
    is_full_check = not context.change and not context.is_base
    if are_read and is_full_check and all(map(tree.is_as_listed, paths)):
        cache.store("present-words", key, (source, list(codes)))
    return codes


def former_codes(
    context: Context, timeline: Timeline, moments: Sequence[int], reads: Callable[[str], bool]
) -> set[int]:
    """Those of the versions that stood at these sorted moments, and were replaced since.

    They are cached with a tip, and new commits only add to them.
    """
    # An editor's question about one page must not replace what a full check learnt.
    key = f"{context.repo.history_key}\0{context.only_paths is None}"
    steps, walk = timeline.steps, timeline.walk

    def commits_before(moment: int) -> list[str]:
        return [steps[each].commit for each in moments if each > moment]

    codes, until = set(), None
    if moments[-1] > 1 and (stored := cache.load("former-words", key)):
        tip, commits, known = stored
        place = walk.first_parents.index(tip) if tip in walk.first_parents else None
        if place is not None and commits == commits_before(place + 1):
            codes, until = set(known), place + 1
    versions = list(timeline.former_versions(moments, reads, until))
    committed = [file for file, step, _ in versions if step]
    new, are_read = _codes_of(timeline.read_ahead(committed))
    codes |= new
    if moments[-1] > 1 and until != 1 and are_read:
        cache.store("former-words", key, (walk.tip, commits_before(1), list(codes)))
    pending, _ = _codes_of(timeline.read_ahead([file for file, step, _ in versions if not step]))
    return codes | pending


def _codes_of(files: Iterable[FileVersion]) -> tuple[set[int], bool]:
    """The codes of their words, and whether all of the files could be read."""
    # Versions of a manifest, and the manifests of a workspace, share most of their lines.
    lines: set[str] = set()
    are_read = True
    for file in files:
        lines.update(file.text.split("\n"))
        are_read &= not file.is_unreadable
    return {code_of(word) for word in words_of(lines) if word == package_in(word)}, are_read
