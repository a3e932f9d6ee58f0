"""The rules about agent files. Front matter that doesn't parse is the `instructions` auditor's."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from trueup.auditors.roles.agents.files import AgentFile, Target
from trueup.auditors.roles.agents.roster import Roster, folders_seen_from
from trueup.auditors.roles.fault import Audited, Checks, Fault, verdicts_of
from trueup.auditors.roles.places import CLAUDE_AGENTS, agent_folder
from trueup.auditors.roles.scope import Scope
from trueup.model import Fix, Section, Severity, Span, UnreadableError, rule

_PLAIN_SCALAR = re.compile(r"[^\W\d][\w .-]*")
_AGENT_KEYS = frozenset({"name", "description", "tools", "model", "color", "disallowedTools"})


@rule("roles/dead-handoff", Severity.IMPORTANT)
def dead_handoff(roster: Roster) -> Iterator[Fault]:
    """An agent hands off to one that was renamed or deleted.

    This covers Copilot's `handoffs` and `agents`, and `Agent(...)` among a Claude Code subagent's
    tools. Built-in, user and organisation agents live elsewhere, so a name is reported only where
    history or letter case shows that it meant one of this repository's.
    """
    for file in roster.files:
        for target in file.targets:
            if not (loss := roster.loss_of(target.name)):
                continue
            span, caller = file.source.span(target.start, target.end), file.name or file.stem
            text = _spelled(loss.successor, target) if loss.successor else None
            yield Fault(
                span,
                target.name,
                f"`{caller}` hands off to `{target.name}`, which {loss.cause}",
                Fix.replace(span, text) if text else None,
                field=f"{file.path}:[{caller}].{target.field}",
                remedy=text or f"Remove {target.name}, or restore that agent.",
                node=caller,
            )


def _spelled(name: str, target: Target) -> str | None:
    if _PLAIN_SCALAR.fullmatch(name):
        return name
    if target.is_enclosed:
        return None if re.search(r"""["'\\\n]""", name) else name
    return json.dumps(name, ensure_ascii=False)


@rule("roles/duplicate-agent", Severity.IMPORTANT)
def duplicate_agent(roster: Roster) -> Iterator[Fault]:
    """Two Claude Code subagents of one folder have the same name.

    A subagent goes by its `name`, whatever its file is called, so only one of them is loaded.
    """
    owners: dict[str, AgentFile] = {}
    named = (file for file in roster.files if file.is_claude and file.name)
    resolve = roster.context.tree.resolve
    for file in sorted(named, key=lambda file: file.stem != file.name):
        owner = owners.setdefault(file.name, file)
        if owner is file or resolve(owner.path) == resolve(file.path):
            continue
        if file.front_matter and (value := file.front_matter.fields.get("name")):
            yield Fault(
                file.source.span(value.start, value.end),
                file.name,
                f"`{owner.path}` is named `{file.name}` too, and only one of the two is loaded",
                field=f"{file.path}:[{file.name}].name",
                remedy="Rename or remove one of the two.",
            )


@rule("roles/incomplete-agent", Severity.BLOCKING)
def incomplete_agent(roster: Roster) -> Iterator[Fault]:
    """A Claude Code subagent has no `name`, or no `description`.

    Claude Code skips such a file without a word. A file with no agent's front matter at all may be
    a note that was never meant to load, so that is minor.
    """
    for file in roster.files:
        if not file.is_claude or file.is_document or (file.name and file.has_description):
            continue
        matter = file.front_matter
        if matter and (matter.error or not matter.closed):
            continue
        if not matter or _AGENT_KEYS.isdisjoint(matter.fields):
            # Subfolders often hold references that the agents read.
            if file.path.rpartition("/")[0] == file.folder:
                yield _lack(file, "`name` or `description`", None, Severity.MINOR)
            continue
        if not file.name:
            place = Span(file.path, 2, 1, 2, 1)
            can_add = "name" not in matter.fields and not roster.find(file.stem)
            is_plain = _PLAIN_SCALAR.fullmatch(file.stem)
            fix = Fix.replace(place, f"name: {file.stem}\n") if can_add and is_plain else None
            yield _lack(file, "`name`", fix)
        if not file.has_description:
            yield _lack(file, "`description`", None)


def _lack(file: AgentFile, keys: str, fix: Fix | None, severity: Severity | None = None) -> Fault:
    name, key = file.name or file.stem, keys.split("`")[1]
    return Fault(
        file.source.line_span(1),
        name,
        f"`{name}` has no {keys} in its front matter, so Claude Code doesn't load it",
        fix,
        severity,
        field=f"{file.path}:[{name}].{key}",
        remedy=fix.edits[0].text if fix else f"Add {keys} to the front matter.",
    )


_TITLES: Checks = {
    dead_handoff: "Handoff target",
    duplicate_agent: "Unique name",
    incomplete_agent: "Required fields",
}
CHECKS = tuple(_TITLES)


def audit(scope: Scope) -> Iterator[Audited]:
    context = scope.context
    folders: dict[str, list[str]] = {}
    for path in scope.paths:
        if folder := agent_folder(path):
            folders.setdefault(folder, []).append(path)
    changed = set(map(agent_folder, scope.changed))
    for folder, paths in sorted(folders.items()):
        if not scope.wants(paths, is_changed=not changed.isdisjoint(folders_seen_from(folder))):
            continue
        for path in paths:
            try:
                context.tree.read(path)
            except UnreadableError as error:
                context.note(f"The agent `{path}` was not audited: {error.cause}.")
        roster = Roster(context, folder, folders)
        verdicts = list(verdicts_of(_TITLES, roster))
        data, sections = _overview(roster) if scope.shows_overview else ({}, [])
        yield Audited(verdicts, "agent_sets", data, sections)


def _overview(roster: Roster) -> tuple[dict[str, object], list[Section]]:
    agents = [file for file in roster.files if file.name and not file.is_document]
    handoffs = sorted({(file.name, target.name) for file in agents for target in file.targets})
    is_claude = roster.folder.endswith(CLAUDE_AGENTS)
    data: dict[str, object] = {
        "path": roster.folder,
        "format": "claude" if is_claude else "copilot",
        "agents": sorted({file.name for file in agents}),
        "handoffs": handoffs,
    }
    title = f"{'Claude Code' if is_claude else 'Copilot'} agents in {roster.folder}/"
    return data, [Section(title, (f"Agents: {len(agents):,}. Handoffs: {len(handoffs):,}.",))]
