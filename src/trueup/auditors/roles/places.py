"""Which files may hold roles. This runs on every commit, so it is mostly told from the path."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trueup.model import Source
from trueup.repo.tree import Tree

DAEMON = "postman"
POSTMAN_TOML, POSTMAN_MARKDOWN, NODES = "postman.toml", "postman.md", "nodes"
CLAUDE_AGENTS, COPILOT_AGENTS = ".claude/agents", ".github/agents"
COPILOT_SUFFIXES = (".agent.md", ".chatmode.md")
CREW_MARK = "CrewBase"


def may_hold_roles(path: str) -> bool:
    if not path.endswith((".md", ".toml", ".yaml", ".yml")):
        return False
    return postman_folder(path) is not None or bool(agent_folder(path)) or is_crew_yaml(path)


def postman_folder(path: str) -> str | None:
    """The folder of the tmux-a2a-postman configuration that this file would be a layer of."""
    folder, _, name = path.rpartition("/")
    if name in (POSTMAN_TOML, POSTMAN_MARKDOWN):
        return folder
    above, _, parent = folder.rpartition("/")
    return above if parent == NODES and name.endswith((".toml", ".md")) else None


def agent_folder(path: str) -> str | None:
    """The folder whose agents a Claude Code or Copilot agent file is loaded with."""
    if not path.endswith(".md"):
        return None
    for folder in (CLAUDE_AGENTS, COPILOT_AGENTS):
        if (place := f"/{path}".rfind(f"/{folder}/")) >= 0:
            return path[:place] + folder
    return (path.rpartition("/")[0] or ".") if path.endswith(COPILOT_SUFFIXES) else None


def is_crew_yaml(path: str) -> bool:
    if not path.endswith((".yaml", ".yml")):
        return False
    name = path.rpartition("/")[2]
    return "task" in name or "agent" in name


def crew_files(tree: Tree) -> Iterator[Source]:
    """The YAML files that look like a crew's. Ansible and others have a `tasks.yaml` too."""
    for source in map(tree.try_read, filter(is_crew_yaml, tree.entries)):
        if source and (is_surely_crew(source) or _may_be_crew(source)):
            yield source


def is_surely_crew(source: Source) -> bool:
    return bool(re.search(r"(?m)^[ \t]+(?:expected_output|backstory)[ \t]*:", source.text))


def _may_be_crew(source: Source) -> bool:
    fields = r"(?m)^[ \t]+(?:description|role|agent)[ \t]*:"
    return "config/" in source.path and bool(re.search(fields, source.text))
