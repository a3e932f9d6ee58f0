"""Which files are instructions, and for which client. Only the path is asked."""

import re
from typing import NamedTuple

COPILOT_INSTRUCTIONS = ".github/copilot-instructions.md"
# The files that speak for a whole project, from its root.
INSTRUCTION_FILES = (
    *("AGENTS.md", "CLAUDE.md", COPILOT_INSTRUCTIONS, "GEMINI.md"),
    *(".cursorrules", ".windsurfrules", ".clinerules"),
)
CLAUDE_AGENTS, COPILOT_AGENTS = ".claude/agents", ".github/agents"
COPILOT_SUFFIXES = (".agent.md", ".chatmode.md")


class DocKind(NamedTuple):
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
SKILL = DocKind("skill", rf"(?:{_TOOL}/skills?/(?:.+/)?)?SKILL\.md")
SKILL_PAGE = DocKind("skill-page", rf"{_TOOL}/skills?/.+\.md")
CLAUDE_AGENT = DocKind("claude-agent", rf"\{CLAUDE_AGENTS}/.+\.md")
CLAUDE_COMMAND = DocKind("claude-command", r"\.claude/commands/.+\.md")
IMPORTED = DocKind("imported", "", standing=True, imports=True)
INCLUDED = DocKind("included", "", standing=True)

_KINDS = (
    DocKind("agents", r"AGENTS(?:\.override)?\.md", standing=True),
    DocKind("claude", r"(?:\.claude/)?CLAUDE(?:\.local)?\.md", standing=True, imports=True),
    DocKind("gemini", r"(?:\.gemini/)?GEMINI\.md", standing=True, imports=True),
    DocKind("copilot", re.escape(COPILOT_INSTRUCTIONS), standing=True),
    DocKind("copilot-rule", r"\.github/instructions/.+\.instructions\.md", True, "applyTo"),
    DocKind("copilot-prompt", r"\.github/prompts/.+\.prompt\.md"),
    DocKind("copilot-agent", r"\.github/(?:agents|chatmodes)/.+\.md"),
    DocKind("single-rules-file", r"\.(?:cursor|windsurf|cline)rules", standing=True),
    DocKind("cursor-rule", r"\.cursor/rules/(?:.+\.mdc|.+/RULE\.md)", True, "globs"),
    DocKind("cursor-page", r"\.cursor/rules/.+\.md"),
    DocKind("workflow", r"\.(?:cursor/commands|windsurf/workflows|clinerules/workflows)/.+\.md"),
    DocKind("windsurf-rule", r"\.windsurf/rules/.+\.md", True, "globs"),
    DocKind("cline-rule", r"\.clinerules/.+\.(?:md|txt)", True, "paths"),
    DocKind("claude-rule", r"\.claude/rules/.+\.md", True, "paths", imports=True),
    CLAUDE_COMMAND,
    CLAUDE_AGENT,
    SKILL,
    SKILL_PAGE,
)
_PROSE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt", "rules")


def is_prose(path: str) -> bool:
    return path.endswith(_PROSE_ENDINGS)


def classify(path: str) -> tuple[DocKind, str] | None:
    """The file's kind and its project's folder, going by the path alone."""
    name = path.rpartition("/")[2]
    in_tool_folder = path.startswith(".") or "/." in path
    if in_tool_folder or name.startswith(("AGENTS", "CLAUDE", "GEMINI", "SKILL")):
        for kind in _KINDS:
            if match := re.search(rf"(?:^|/)(?:{kind.pattern})$", path):
                return kind, path[: match.start()]
    return None
