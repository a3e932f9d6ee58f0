"""The names that source files define. Patterns suffice here, and cost a commit no parser."""

import re

from trueup.repo.change import Change
from trueup.repo.history import History
from trueup.repo.snapshots import CommitSnapshot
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


def defined_in(text: str) -> set[str]:
    return {"".join(groups) for groups in re.findall(_DEFINITION, text)}


def removed_definitions(
    change: Change, tree: Tree, history: History, *, roughly: bool = False
) -> dict[str, str]:
    """Each name that a changed file no longer defines, with that file.

    `roughly` spares the decoder. Outside UTF-8, a name then ends at its first letter beyond ASCII.
    """

    def names(state: Tree | CommitSnapshot, path: str) -> set[str]:
        if roughly:
            text = state.peek(path).replace(b"\r", b"\n").decode(errors="replace")
            return defined_in(text.lstrip("\ufeff\ufffd"))
        source = state.try_read(path)
        return defined_in(source.text) if source else set()

    removed: dict[str, str] = {}
    if change.base_commit and (base := history.at(change.base_commit)):
        for path in sorted(filter(is_source, change.modified | change.removed)):
            removed |= dict.fromkeys(names(base, path) - names(tree, change.new_path(path)), path)
    return removed
