"""Which paths may hold roles, told from the path alone."""

from __future__ import annotations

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
