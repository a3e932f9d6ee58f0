"""The names that source files define. Patterns suffice here, and cost a commit no parser."""

from __future__ import annotations

import re

from trueup.model import Source
from trueup.repo.change import Change
from trueup.repo.history import History
from trueup.repo.tree import Tree

SOURCE_EXTENSIONS = frozenset(
    """
    c cc cjs cpp cs cts dart ex exs go h hpp java js jsx kt kts lua mjs mts php py pyi rb rs
    scala sh svelte swift ts tsx vue zig
    """.split()
)
_DEFINITION = (
    r"(?m)^[ \t]*(?:[a-z]+(?:\([a-z]+\))? ){0,4}"
    r"(?:def|defp|class|function\*?|func|fn|fun|struct|enum|trait|interface|type|module|record)"
    r" +(?:\([^()\n]*\) *|self\.)?([A-Za-z_]\w*)"
    r"|^(?:export |pub(?:\([a-z]+\))? )?(?:const|let|var|static) +([A-Za-z_]\w*)"
    r"|^([A-Za-z_]\w*) *(?::[^=\n]{1,80})?=(?!=)"
    r"|^[ \t]*(?:(?:public|private|protected|internal|static|async|override) )+"
    r"(?:[\w<>\[\],.?]+ ){0,3}([A-Za-z_]\w*) *[(<]"
)


def is_source(path: str) -> bool:
    return path.rpartition(".")[2] in SOURCE_EXTENSIONS


def defined_in(source: Source | None) -> set[str]:
    return {"".join(groups) for groups in re.findall(_DEFINITION, source.text)} if source else set()


def removed_definitions(change: Change, tree: Tree, history: History) -> dict[str, str]:
    """Each name that a changed file no longer defines, with that file."""
    removed: dict[str, str] = {}
    for path in sorted(change.modified | change.removed) if change.base_commit else ():
        if is_source(path):
            before = history.read_at(f"{change.base_commit}", path)
            after = tree.try_read(change.new_path(path))
            removed |= dict.fromkeys(defined_in(before) - defined_in(after), path)
    return removed
