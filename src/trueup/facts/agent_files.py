"""Which files are instructions, and for which client. Only the path is asked."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

COPILOT_INSTRUCTIONS = ".github/copilot-instructions.md"
# The files that speak for a whole project, from its root.
INSTRUCTION_FILES = (
    *("AGENTS.md", "CLAUDE.md", COPILOT_INSTRUCTIONS, "GEMINI.md"),
    *(".cursorrules", ".windsurfrules", ".clinerules"),
)
CLAUDE_AGENTS, COPILOT_AGENTS = ".claude/agents", ".github/agents"
COPILOT_SUFFIXES = (".agent.md", ".chatmode.md")


class Kind(NamedTuple):
    name: str
    # Matches the end of a path. What comes before the match is the project that the file serves.
    pattern: str
    # Loaded for all work in its project, so it speaks of that project and no other.
    standing: bool = False
    # The front matter key that limits it to some files.
    scope_key: str | None = None
    # Its client replaces `@path` with that file.
    imports: bool = False


_TOOL = r"\.[\w-]+"
SKILL = Kind("skill", rf"(?:{_TOOL}/skills?/(?:.+/)?)?SKILL\.md")
SKILL_PAGE = Kind("skill-page", rf"{_TOOL}/skills?/.+\.md")
CLAUDE_AGENT = Kind("claude-agent", rf"\{CLAUDE_AGENTS}/.+\.md")
CLAUDE_COMMAND = Kind("claude-command", r"\.claude/commands/.+\.md")
IMPORTED = Kind("imported", "", standing=True, imports=True)
INCLUDED = Kind("included", "", standing=True)

_KINDS = (
    Kind("agents", r"AGENTS(?:\.override)?\.md", standing=True),
    Kind("claude", r"(?:\.claude/)?CLAUDE(?:\.local)?\.md", standing=True, imports=True),
    Kind("gemini", r"(?:\.gemini/)?GEMINI\.md", standing=True, imports=True),
    Kind("copilot", re.escape(COPILOT_INSTRUCTIONS), standing=True),
    Kind("copilot-rule", r"\.github/instructions/.+\.instructions\.md", True, "applyTo"),
    Kind("copilot-prompt", r"\.github/prompts/.+\.prompt\.md"),
    Kind("copilot-agent", r"\.github/(?:agents|chatmodes)/.+\.md"),
    Kind("single-rules-file", r"\.(?:cursor|windsurf|cline)rules", standing=True),
    Kind("cursor-rule", r"\.cursor/rules/(?:.+\.mdc|.+/RULE\.md)", True, "globs"),
    Kind("cursor-page", r"\.cursor/rules/.+\.md"),
    Kind("workflow", r"\.(?:cursor/commands|windsurf/workflows|clinerules/workflows)/.+\.md"),
    Kind("windsurf-rule", r"\.windsurf/rules/.+\.md", True, "globs"),
    Kind("cline-rule", r"\.clinerules/.+\.(?:md|txt)", True, "paths"),
    Kind("claude-rule", r"\.claude/rules/.+\.md", True, "paths", imports=True),
    CLAUDE_COMMAND,
    CLAUDE_AGENT,
    SKILL,
    SKILL_PAGE,
)

_PROSE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt", "rules")


def is_prose(path: str) -> bool:
    return path.endswith(_PROSE_ENDINGS)


def classify(path: str) -> tuple[Kind, str] | None:
    """The file's kind and its project's folder, going by the path alone."""
    name = path.rpartition("/")[2]
    in_tool_folder = path.startswith(".") or "/." in path
    if in_tool_folder or name.startswith(("AGENTS", "CLAUDE", "GEMINI", "SKILL")):
        for kind, pattern in _compiled():
            if match := pattern.search(path):
                return kind, path[: match.start()]
    return None


@cache
def _compiled() -> list[tuple[Kind, re.Pattern[str]]]:
    return [(kind, re.compile(rf"(?:^|/)(?:{kind.pattern})$")) for kind in _KINDS]
