"""The daemon's view of a Mermaid graph, which is much narrower than Mermaid's own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from trueup.auditors.roles.postman.layer import Named
from trueup.model import Source

UI_CLASSES = ("ui_node", "interface_node")
APPROVER_CLASSES = ("command_approver_node",)

_KEYWORD = re.compile(
    r"(?:graph|flowchart|subgraph|end|direction|classDef|class|style|click|linkStyle"
    r"|accTitle:?|accDescr:?)(?:\s|$)",
    re.IGNORECASE,
)
_STATEMENT = re.compile(r"%%.*|((?:[^;%\s]|%(?!%))(?:[^;%\n]|%(?!%))*+)")
_CODE = re.compile(r"^[ \t]*+(.+)", re.MULTILINE)
_DECORATION = re.compile(r":::|@\{|[\[({]")
_LABEL = re.compile(r'"[^"]*"|\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}')
_LINK = re.compile(r"--|->|<-|==|-\.|\.-|~~~|\s-\s|[—–→↔]")


def statements(source: Source, start: int, end: int) -> Iterator[Named]:
    for match in _STATEMENT.finditer(source.text, start, end):
        if text := (match[1] or "").rstrip():
            yield Named(text, source.span(match.start(), match.start() + len(text)))


def is_edge(statement: str) -> bool:
    """Whether its author meant a link, whatever the daemon makes of it."""
    if _KEYWORD.match(statement) or not statement.strip("-"):
        return False
    return "---" in statement or bool(_LINK.search(without_labels(statement)))


def unclosed_labels(source: Source, start: int, end: int) -> Iterator[Named]:
    """The lines on which a label's bracket is left open."""
    for line in _CODE.finditer(source.text, start, end):
        text = line[1].partition("%%")[0].rstrip()
        bare = without_labels(text)
        # A quoted label may run over several lines.
        if ("[" in bare or "(" in bare) and '"' not in bare and not _KEYWORD.match(text):
            yield Named(text, source.span(line.start(1), line.start(1) + len(text)))


def without_labels(statement: str) -> str:
    for _ in range(3):  # Shapes nest, as in `a([Lead])`.
        statement = _LABEL.sub("", statement)
    return statement


def node_name(written: str) -> str:
    return _DECORATION.split(written, maxsplit=1)[0].strip().strip("`\"'").strip()


def marked_nodes(graph: Iterable[Named], classes: tuple[str, ...]) -> Iterator[Named]:
    """The nodes that have one of these classes, by a `class` statement or by `:::`."""
    for statement in graph:
        words = statement.text.replace(",", " ").split()
        if words and words[0].lower() == "class":
            names = re.sub(r"\s*,\s*", ",", statement.text).split()[1:]
            if any(word in classes for word in words[2:]):
                yield from (Named(node_name(n), statement.span) for n in names[0].split(","))
        elif ":::" in statement.text and not _KEYWORD.match(statement.text):
            for part in without_labels(statement.text).split("---"):
                if any(each.strip() in classes for each in re.split(":::|,", part)[1:]):
                    yield Named(node_name(part), statement.span)
