"""What one file of a configuration says."""

from __future__ import annotations

from dataclasses import dataclass, field

from trueup.auditors.roles.postman.slots import Slot
from trueup.model import Span


@dataclass(frozen=True)
class Named:
    text: str
    span: Span


@dataclass(frozen=True)
class Definition:
    name: str
    span: Span
    template: Slot
    on_join: Slot
    # `materialize_template = true`: the node gets no `common_template`.
    stands_alone: bool = False


@dataclass(frozen=True)
class LoadFailure:
    """Something that keeps the daemon from loading a file, or a table of it."""

    span: Span
    cause: str
    # The nodes whose definitions are lost with it.
    nodes: tuple[str, ...] = ()


@dataclass
class Layer:
    path: str
    definitions: list[Definition] = field(default_factory=list)
    # Statements as they are written: an item of `edges`, or a line of the Mermaid graph.
    edges: list[Named] = field(default_factory=list)
    # Where edges belong in this file.
    edges_span: Span | None = None
    # Set when damage hides edges that the file may have.
    hides_edges: bool = False
    common_template: str = ""
    ui_node: Named | None = None
    all_stand_alone: bool = False
    damages: list[LoadFailure] = field(default_factory=list)
    # Definitions that a later one of the same file replaces.
    shadowed: list[Definition] = field(default_factory=list)
    # Lines of its graph that the daemon reads, and Mermaid can't.
    unclosed_labels: list[Named] = field(default_factory=list)

    @property
    def is_markdown(self) -> bool:
        return self.path.endswith(".md")
