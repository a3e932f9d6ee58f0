"""What a `@CrewBase` class declares. It is parsed, never imported."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from trueup.auditors.roles.inputs import CREW_MARK
from trueup.model import Source, Span
from trueup.repo.tree import join
from trueup.text import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

AGENT, TASK = "agent", "task"
_ATTRIBUTES = {"agents_config": AGENT, "tasks_config": TASK}


@dataclass(frozen=True)
class Lookup:
    """Such as `self.tasks_config["research"]`."""

    kind: str
    key: str
    span: Span
    method: str
    # The method passes `expected_output` itself.
    sets_output: bool


@dataclass
class CrewClass:
    source: Source
    name: str
    # The YAML file of each kind. None where the class computes it.
    paths: dict[str, str | None]
    # Decorated methods of each kind, in the order of their definition.
    methods: dict[str, list[str]] = field(default_factory=lambda: {AGENT: [], TASK: []})
    lookups: list[Lookup] = field(default_factory=list)
    # The tasks in the order in which they run, where the class shows it.
    order: list[str] = field(default_factory=list)
    # It may have more methods than are seen: it inherits, or doesn't parse.
    is_partial: bool = False


def crew_classes(source: Source) -> Iterator[CrewClass]:
    for node in syntax.walk(syntax.parse("python", source.text.encode())):
        is_decorated = node.type == "decorated_definition" and CREW_MARK in _decorators(node)
        if is_decorated and (definition := _child(node, "definition")).type == "class_definition":
            yield _read_class(source, definition)


def _read_class(source: Source, node: Node) -> CrewClass:
    folder = posixpath.dirname(source.path)
    paths: dict[str, str | None] = {k: join(folder, f"config/{k}s.yaml") for k in (AGENT, TASK)}
    crew = CrewClass(source, _text(_child(node, "name")), paths)
    bases = node.child_by_field_name("superclasses")
    crew.is_partial = node.has_error or bool(bases and bases.named_children)
    for statement in _child(node, "body").named_children:
        inner = (statement.named_children or [statement])[0]
        if statement.type == "decorated_definition":
            _read_method(crew, _child(statement, "definition"), _decorators(statement))
        elif (value := inner.child_by_field_name("right")) and (
            kind := _ATTRIBUTES.get(_text(_child(inner, "left")))
        ):
            literal = _literal(value)
            paths[kind] = join(folder, _text(literal)) if literal else None
    if any(_replaces_config(each) for each in syntax.walk(node)):
        crew.paths = dict.fromkeys(paths)
    if crew.order == ["*"]:
        crew.order = crew.methods[TASK]
    return crew


def _replaces_config(node: Node) -> bool:
    """For `self.tasks_config = load(...)`, after which the class's own paths mean nothing."""
    target = _text(_child(node, "left")) if node.type == "assignment" else ""
    return target.startswith("self.") and target[5:] in _ATTRIBUTES


def _read_method(crew: CrewClass, method: Node, decorators: list[str]) -> None:
    name = _text(_child(method, "name"))
    for kind in {AGENT, TASK}.intersection(decorators):
        crew.methods[kind].append(name)
    sets_output = "expected_output" in _text(method)
    for node in syntax.walk(method):
        if node.type == "subscript" and (key := _literal(_child(node, "subscript"))):
            if kind_read := _ATTRIBUTES.get(_text(_child(node, "value")).removeprefix("self.")):
                span = _span(crew.source, key)
                crew.lookups.append(Lookup(kind_read, _text(key), span, name, sets_output))
        elif node.type == "keyword_argument" and "crew" in decorators:
            is_tasks = _text(_child(node, "name")) == "tasks"
            crew.order = _task_order(_child(node, "value")) if is_tasks else crew.order


def _task_order(value: Node) -> list[str]:
    """`["*"]` stands for every task, in the order of definition."""
    if _text(value) == "self.tasks":
        return ["*"]
    calls = [_text(item) for item in value.named_children] if value.type == "list" else []
    return [call[5:-2] for call in calls if call.startswith("self.") and call.endswith("()")]


def _decorators(node: Node) -> list[str]:
    written = (child.named_children[:1] for child in node.children if child.type == "decorator")
    return [_text(each).rpartition(".")[2] for expression in written for each in expression]


def _literal(node: Node) -> Node | None:
    """The content of a plain string."""
    parts = node.named_children[1:-1] if node.type == "string" else []
    return parts[0] if len(parts) == 1 and parts[0].type == "string_content" else None


def _child(node: Node, name: str) -> Node:
    return node.child_by_field_name(name) or node


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _span(source: Source, node: Node) -> Span:
    row, byte_column = node.start_point
    start = source.offset(row + 1) + len(source.line(row + 1).encode()[:byte_column].decode())
    return source.span(start, start + len(_text(node)))
