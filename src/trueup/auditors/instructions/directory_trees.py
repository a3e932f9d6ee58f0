"""Directory trees that are drawn in code blocks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trueup.auditors.instructions.shell import SHELL_LANGUAGES, UNLABELLED
from trueup.repo.tree import Tree, join
from trueup.text.markdown import Block

_BRANCH = r"(?:[├└┣┗╰][─━]+|[|`+\\]--+)"
_ENTRY = re.compile(
    rf"^([ \t\xa0│┃|]*(?:{_BRANCH}[ \t\xa0]*)?)(?:[📁📂📄] ?)?([^\s#│|-][^\s,]*)(.*)$", re.MULTILINE
)
_NAME = re.compile(r"[\w.@\[(/][\w.@$+()\[\]/-]*")
_REMARK = re.compile(r"\s*$|\s{2,}|\s+(?:#|//|<?-|[—–←→(])|,")


class DrawnEntry(NamedTuple):
    text: str
    start: int
    # The entries above it, outermost first, without slashes at their ends.
    parents: tuple[str, ...]


def drawn_entries(text: str, block: Block) -> list[DrawnEntry]:
    """The entries of the tree that a code block draws, or none if it draws no tree."""
    drawable = block.language in (*UNLABELLED, "tree", "markdown", "md", *SHELL_LANGUAGES)
    if block.kind != "code" or not block.inlines or not drawable:
        return []
    start, end = text.rfind("\n", 0, block.inlines[0].start) + 1, block.inlines[-1].end
    if all(text.find(sign, start, end) < 0 for sign in ("/", "─ ", "-- ")):
        return []
    lines = list(_ENTRY.finditer(text, start, end))
    has_branches = any(line[1].strip(" \t\xa0│┃|") for line in lines)
    entries = list(_entries(lines, has_branches))
    is_outline = any(entry.parents for entry in entries) and len(entries) * 3 >= len(lines) * 2
    return entries if has_branches or is_outline else []


def _entries(lines: list[re.Match[str]], has_branches: bool) -> Iterator[DrawnEntry]:
    # A name of None stands for an entry that isn't a plain name, such as `<feature>/`.
    stack: list[tuple[int, str | None]] = []
    for line in lines:
        depth, name, rest = len(line[1]), line[2].rstrip(":"), line[3]
        on_branch = bool(line[1].strip(" \t\xa0│┃|"))
        if has_branches and not on_branch and line[1].strip():
            continue  # A remark that runs on from the line above.
        while stack and stack[-1][0] >= depth:
            stack.pop()
        is_name = bool(_NAME.fullmatch(name) and _REMARK.match(rest)) and ".." not in name
        if not on_branch and not has_branches:
            is_name = is_name and (name.endswith("/") or "." in name)
        parents = tuple(parent for _, parent in stack if parent is not None)
        if is_name and len(parents) == len(stack):
            yield DrawnEntry(name, line.start(2), parents)
        if has_branches and not on_branch and not is_name:
            stack = [(depth, ".")]  # A root such as `<repo>/` or "Project layout".
        else:
            opens = is_name and (has_branches or name.endswith("/"))
            stack.append((depth, (name.strip("/") or ".") if opens else None))


def place_entries(
    bases: Sequence[str], tree: Tree, entries: list[DrawnEntry]
) -> Iterator[tuple[DrawnEntry, str, str, bool]]:
    """Place a drawing where most of its entries exist. Its top line may be the project's name.

    Each entry comes with its path, the folder that this starts from, and whether that is sure.
    """

    def paths(skip: int) -> list[str]:
        return [join("", "/".join((*e.parents, e.text.strip("/"))[skip:])) for e in entries]

    def score(place: tuple[list[str], str]) -> int:
        return sum(bool(path) and tree.exists(join(place[1], path)) for path in place[0])

    has_top = all(entry.parents for entry in entries[1:])
    layouts = [paths(0), paths(1)] if has_top else [paths(0)]
    first = layouts[0][0]
    namesakes = tree.named(first.rpartition("/")[2])[:50] if first else []
    places = [(layout, base) for layout in layouts for base in bases]
    places += [(layouts[0], p[: -len(first)].rstrip("/")) for p in namesakes if p.endswith(first)]
    layout, base = best = max(places, key=score)
    found = score(best)
    if found < 2 and not tree.exists(join(base, first)):
        layout, base = places[0]
    absent: set[str] = set()
    for entry, path in zip(entries, layout, strict=True):
        parent = "/".join(entry.parents)
        if parent in absent or not tree.exists(join(base, path)):
            absent.add(f"{parent}/{entry.text.strip('/')}".lstrip("/"))
        # What lies in a missing folder needs no finding of its own.
        if path and parent not in absent:
            yield entry, path, base, found >= 2 and found * 2 >= len(entries)
