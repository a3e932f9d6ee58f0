"""Which files are instructions, and for which client. Only the path is asked."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from trueup.facts.clients import CLAUDE, STANDARD, DocKind, clients, prefilter, project_of

COPILOT_INSTRUCTIONS = ".github/copilot-instructions.md"
# The files that most projects speak through, from their root.
INSTRUCTION_FILES = (
    *("AGENTS.md", "CLAUDE.md", COPILOT_INSTRUCTIONS, "GEMINI.md"),
    *(".cursorrules", ".windsurfrules", ".clinerules"),
)
CLAUDE_AGENTS, COPILOT_AGENTS = ".claude/agents", ".github/agents"
COPILOT_SUFFIXES = (".agent.md", ".chatmode.md")
PLUGIN_MARK = ".claude-plugin"
# Where `npx skills` lists the skills that it installed.
SKILLS_LOCK = "skills-lock.json"
# The roles of files that others call by name.
ITEM_ROLES = ("skill", "command", "agent", "style")

# The kinds that no client's folder tells.
SKILL = DocKind("skill", "skill", STANDARD)
SKILL_PAGE = DocKind("skill-page", "page", STANDARD)
PLUGIN_AGENT = DocKind("claude-agent", "agent", CLAUDE)
PLUGIN_COMMAND = DocKind("claude-command", "command", CLAUDE)
PLUGIN_STYLE = DocKind("claude-style", "style", CLAUDE)
IMPORTED = DocKind("imported", "memory")
INCLUDED = DocKind("included", "memory")

_IN_SKILLS = re.compile(r"(?:^|/)(\.[\w-]+/skills?)/.+\.md$")
_FOR_PEOPLE = ("readme", "claude", "agents", "index", "changelog", "contributing")
_PROSE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt", "rules")


def is_prose(path: str) -> bool:
    return path.endswith(_PROSE_ENDINGS) or (_is_hidden(path) and classify(path) is not None)


def is_for_people(path: str) -> bool:
    """A page about the agents, rules or skills beside it, or a part that they share."""
    name = path.rpartition("/")[2].lower()
    return name.startswith("_") or name.partition(".")[0] in _FOR_PEOPLE


def _is_hidden(path: str) -> bool:
    return "/." in path or path[:1] == "."


@lru_cache(maxsize=50_000)
def classify(path: str) -> tuple[DocKind, str] | None:
    """The file's kind and its project's folder, going by the path alone."""
    folder, _, name = path.rpartition("/")
    # Outside the clients' own folders, their files have names that start with a capital.
    if not _is_hidden(path) and not (name[:1].isupper() and name.endswith(".md")):
        return None
    in_skills = _IN_SKILLS.search(path)
    if _may_be_of_a_kind()(path):
        for kind in _kinds():
            home = project_of(path, kind.at)
            # Cline keeps skills inside its folder of rules.
            if home is not None and (not in_skills or len(home) != in_skills.start()):
                return kind, home
    if in_skills:
        kind = SKILL if name == "SKILL.md" else SKILL_PAGE
        return kind._replace(client=skills_owner(in_skills[1])), path[: in_skills.start()]
    return (SKILL, folder) if name == "SKILL.md" else None


def skills_owner(folder: str) -> str:
    """The key of the client whose folder of skills this is."""
    return next((key for key, client in clients().items() if folder in client.skills), STANDARD)


@cache
def _may_be_of_a_kind() -> Callable[[str], object]:
    return prefilter([each for kind in _kinds() for each in kind.at])


@cache
def _kinds() -> list[DocKind]:
    """An AGENTS.md is one in any folder that doesn't claim it, so such files go first."""
    kinds = [kind for client in clients().values() for kind in client.files]
    return sorted(kinds, key=lambda kind: (kind.role != "memory", kind.name == "agents"))
