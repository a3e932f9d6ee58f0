"""An agent's file. There may be hundreds, so YAML is parsed only where a pattern can't tell."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from trueup.auditors.roles.inputs import agent_folder
from trueup.facts.agent_files import CLAUDE_AGENTS, COPILOT_SUFFIXES
from trueup.model import Source
from trueup.text.front_matter import FrontMatter, body_start, field_text, read_front_matter
from trueup.text.yaml import Node

_HAS_TARGETS = re.compile(r"""^["']?(?:handoffs|agents)["']?[ \t]*:""", re.MULTILINE)
_SPAWN = re.compile(r"\b(?:Agent|Task)\(([^()]*)\)")
_SPAWN_OR_COMMENT = re.compile(rf"{_SPAWN.pattern}|\s#.*")
_SPAWNED = re.compile(r"""[^\s,"'][^,"'\n]*(?<!\s)""")
_DOCUMENTS = frozenset({"readme", "claude", "agents", "index", "changelog", "contributing"})


@dataclass(frozen=True)
class Handoff:
    """Another agent, as a file names it."""

    name: str
    start: int
    end: int
    field: str
    # Inside quotes or a longer text, where a new name needs no quotes of its own.
    is_enclosed: bool


@dataclass(frozen=True)
class AgentFile:
    source: Source

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def folder(self) -> str:
        return agent_folder(self.path) or ""

    @property
    def is_claude(self) -> bool:
        return self.folder.endswith(CLAUDE_AGENTS)

    @cached_property
    def stem(self) -> str:
        name = posixpath.basename(self.path)
        return next(name.removesuffix(s) for s in (*COPILOT_SUFFIXES, ".md") if name.endswith(s))

    @property
    def is_document(self) -> bool:
        """A page about the agents, or a part that they share."""
        return self.stem.lower() in _DOCUMENTS or self.stem.startswith("_")

    @cached_property
    def header(self) -> str:
        return self.source.text[: body_start(self.source.text)]

    @property
    def body(self) -> str:
        return self.source.text[len(self.header) :].strip()

    @cached_property
    def front_matter(self) -> FrontMatter | None:
        return read_front_matter(self.source.text)

    @cached_property
    def declared_name(self) -> str:
        return field_text(self.source.text, "name")

    @property
    def name(self) -> str:
        """What others call it. Copilot falls back on the file's name, and Claude Code doesn't."""
        return self.declared_name or ("" if self.is_claude else self.stem)

    @property
    def has_description(self) -> bool:
        if field_text(self.source.text, "description"):
            return True
        value = self.front_matter.fields.get("description") if self.front_matter else None
        return bool(value and (value.items or value.pairs))

    @cached_property
    def targets(self) -> list[Handoff]:
        pattern = _SPAWN if self.is_claude else _HAS_TARGETS
        if not pattern.search(self.header) or not self.front_matter:
            return []
        fields = self.front_matter.fields
        if self.is_claude:
            return list(self._spawned(fields["tools"])) if "tools" in fields else []
        return list(_handed_to(fields))

    def _spawned(self, tools: Node) -> Iterator[Handoff]:
        # In the file's text, because a comma inside the parentheses splits a YAML flow list.
        text = self.source.text
        found = _SPAWN_OR_COMMENT.finditer(text, tools.start, tools.end)
        for arguments in (match.span(1) for match in found if match[1]):
            for name in _SPAWNED.finditer(text, *arguments):
                yield Handoff(name[0], *name.span(), "tools", is_enclosed=True)


def _handed_to(fields: dict[str, Node]) -> Iterator[Handoff]:
    handoffs = fields["handoffs"].items if "handoffs" in fields else []
    named = [("handoffs", handoff.get("agent")) for handoff in handoffs]
    if agents := fields.get("agents"):
        named += [("agents", item) for item in agents.items or [agents]]
    for field, node in named:
        if node and node.text.strip() and node.style in ("", '"', "'"):
            margin = len(node.style)
            yield Handoff(node.text, node.start + margin, node.end - margin, field, bool(margin))
