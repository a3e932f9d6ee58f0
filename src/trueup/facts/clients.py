"""The table of clients, with its types: what each loads, and how it reads it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from trueup.text.bundled import bundled_table

# Seen by running the client, read in its own source or manual, or known only at second hand.
Evidence = Literal["ran", "read", "unverified"]
# A "memory" speaks for a whole project. A "page" is read only if something points to it.
Role = Literal["memory", "rule", "skill", "command", "agent", "style", "page"]
Holds = Literal[
    "command",  # A line for the shell.
    "process",  # An MCP server, with its `command`, `args` and `cwd`. Its key is its name.
    "hooks",  # Events, each with groups of hooks in Claude Code's shape.
    "file",
    "folder",
    "path",  # A file, a folder or a pattern.
    "name",  # A file's name, looked for in every folder.
    "prompt",  # Text in which `@{path}` stands for a file.
    "denial",  # A permission rule, such as `Read(./secrets/**)`.
    "tool",  # Text that may name a server's tool, as `mcp__SERVER__TOOL`.
    "server",
    "agent",
    "style",
]
CLAUDE, STANDARD = "claude", "standard"


class DocKind(NamedTuple):
    name: str
    role: Role
    # The key of the client that owns it.
    client: str = ""
    # Patterns for the end of a path. What comes before is the project that the file serves.
    at: tuple[str, ...] = ()
    # The key of the client that replaces `@path` in it with that file.
    imports: str = ""
    # The front matter key that limits it to some files.
    scope_key: str | None = None
    # Set where the client loads only files with this other ending.
    should_end: str = ""
    # In a TOML file, the key that holds the instructions.
    text_key: str = ""

    @property
    def standing(self) -> bool:
        """Loaded for all work in its project, so it speaks of that project and no other."""
        return self.role in ("memory", "rule")


class Imports(NamedTuple):
    # How many it follows in a row, if that is known.
    hops: int | None = None
    # What may stand right before the `@`, besides white space.
    after: str = ""
    # Whether it drops an `#anchor`, and whether it takes a full stop for a part of the path.
    anchors: bool = True
    keeps_punctuation: bool = False
    evidence: Evidence = "unverified"


class Scope(NamedTuple):
    key: str
    # As .gitignore does, at any depth, from the root alone, or in a way that isn't known.
    matching: Literal["gitignore", "anywhere", "root", "unknown"] = "unknown"
    # When a rule without the key is applied.
    unscoped: Literal["always", "never", "unknown"] = "unknown"
    # Another key, with the value under which the patterns count.
    when: Sequence[str] = ()
    # Another key, which overrides the patterns if it is true.
    unless: str = ""
    list_only: bool = False
    # Its skills take the key too.
    of_skills: bool = False
    evidence: Evidence = "unverified"


class Field(NamedTuple):
    # Keys from the top of the file. `*` is each key or item, and a list at the end is each item.
    at: str
    holds: Holds
    evidence: Evidence
    # Paths start at the project's root, unless they start beside the file, at the folder that a
    # sibling key names or, if they have no `./`, at the folder that a key of the file names.
    beside: bool = False
    start: str = ""
    bare_from: str = ""
    # What has to come before a path.
    prefix: str = ""
    # The file that it names is instructions, or settings like those at `read_as`. If it names a
    # folder, its own table is such settings, for that folder.
    loads: bool = False
    read_as: str = ""
    # The client ignores a server's `cwd`, though others that read the same file may follow it.
    ignores_cwd: bool = False


class SettingsKind(NamedTuple):
    client: str
    at: tuple[str, ...]
    fields: tuple[Field, ...]
    evidence: Evidence = "unverified"
    comments: bool = False
    # Keys without which the client drops the file.
    needs: Sequence[str] = ()
    # Variables that stand for the project's root, and for the plugin's.
    project_variables: Sequence[str] = ()
    plugin_variables: Sequence[str] = ()
    plugin_only: bool = False


class StopHook(NamedTuple):
    """How `trueup init` sets the client up to run `trueup stop-hook`."""

    # The client's name.
    client: str
    # Files and folders that show it to be in use.
    signs: Sequence[str]
    file: str
    event: str
    entry: dict[str, Any]
    # What else a new file needs.
    preamble: dict[str, Any] = {}
    # What the user has to do before the client runs it.
    advice: str = ""
    # The key of another client, whose hooks it runs too.
    also_runs: str = ""


class Client(NamedTuple):
    name: str
    source: str
    files: tuple[DocKind, ...]
    settings: tuple[SettingsKind, ...]
    imports: Imports
    scope: Scope | None
    # The settings that its skills, commands and agents may have in their front matter.
    header: tuple[Field, ...]
    evidence: Evidence = "unverified"
    # Kinds of file that belong to other clients.
    also_loads: Sequence[str] = ()
    # The files that it loads only in a folder that lacks its own.
    in_place_of: Mapping[str, Sequence[str]] = {}
    # Files, each with the files or folders that it prefers. A final `*` is the same text on both
    # sides.
    hidden_by: Mapping[str, Sequence[str]] = {}
    # Its own folders of skills.
    skills: Sequence[str] = ()
    # The names of the commands and agents that it brings along.
    built_in: str = ""
    # By role, the faults for which it drops a file, those for which it loses the front matter, and
    # those that are part of its own dialect.
    skips: Mapping[str, Sequence[str]] = {}
    misreads: Mapping[str, Sequence[str]] = {}
    accepts: Mapping[str, Sequence[str]] = {}
    stop_hook: StopHook | None = None


def is_verified(evidence: Evidence) -> bool:
    return evidence != "unverified"


@cache
def clients() -> dict[str, Client]:
    table = bundled_table("trueup.facts", "clients.toml")
    return {key: _client(key, entry) for key, entry in table.items()}


def _client(key: str, entry: dict[str, Any]) -> Client:
    scope = Scope(**entry["scope"]) if "scope" in entry else None
    typed: dict[str, Any] = {
        "files": tuple(_doc_kind(key, scope, **each) for each in entry.get("files", ())),
        "settings": tuple(_settings_kind(key, **each) for each in entry.get("settings", ())),
        "imports": Imports(**entry.get("imports", {})),
        "scope": scope,
        "header": tuple(Field(**each) for each in entry.get("header", ())),
    }
    if "stop_hook" in entry:
        typed["stop_hook"] = StopHook(entry["name"], **entry["stop_hook"])
    return Client(**entry | typed)


def _doc_kind(client: str, scope: Scope | None, kind: str, at: list[str], **rest: Any) -> DocKind:
    scope_key = scope.key if scope and rest["role"] == "rule" else None
    return DocKind(kind, client=client, at=tuple(at), scope_key=scope_key, **rest)


def _settings_kind(client: str, at: list[str], fields: Any = (), **rest: Any) -> SettingsKind:
    inherited = {"evidence": rest.get("evidence", "unverified")}
    return SettingsKind(client, tuple(at), tuple(Field(**inherited | f) for f in fields), **rest)


def project_of(path: str, patterns: Sequence[str]) -> str | None:
    """The folder from which one of the table's patterns matches a path."""
    for pattern in patterns:
        # Compiling every pattern would take longer than most audits.
        if _longest_word(pattern) in path and (match := _compiled(pattern).search(path)):
            return path[: match.start()]
    return None


def prefilter(patterns: Iterable[str]) -> Callable[[str], object]:
    """One quick test that every path passes which any of these patterns matches."""
    return re.compile("|".join({re.escape(_longest_word(each)) for each in patterns})).search


@cache
def _longest_word(pattern: str) -> str:
    return max(re.split(r"\{.*?\}|\*\*/|\*", pattern), key=len)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    marks = {"**/": "(?:.+/)?", "*": "[^/]+", "{": "(?:", ",": "|", "}": ")", ".": r"\."}
    expression = re.sub(r"\*\*/|[*{,}.]", lambda mark: marks[mark[0]], pattern)
    return re.compile(rf"(?:^|/){expression}$")
