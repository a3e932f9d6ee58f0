"""A configuration at a glance: the node-by-check table, the graph, and what was assumed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Set

from trueup.auditors.roles.postman.era import Era
from trueup.auditors.roles.postman.roles import Cast
from trueup.auditors.roles.postman.team import Team
from trueup.model import Graph, Section
from trueup.model.phrases import listed

PASS, FAIL, NOT_APPLICABLE = "PASS", "FAIL", "N/A"
CHECKS = ("pong", "routing", "completion", "fallback", "cross_edge", "on_join")
# Mermaid refuses to draw more.
MAX_DRAWN_EDGES = 500

Table = Mapping[str, Mapping[str, str]]


def table_of(cast: Cast, failed: Set[tuple[str, str]]) -> Table:
    """`failed` holds pairs of a node and a check."""
    team = cast.team
    applies = dict.fromkeys(CHECKS, not team.hides_edges) | {
        "pong": team.era is Era.PONG,
        "completion": True,
        "on_join": team.has_on_join,
    }

    def row(name: str) -> dict[str, str]:
        exists = PASS if name in team.definitions else FAIL
        cells = {"exists": NOT_APPLICABLE if name in team.unseen and exists == FAIL else exists}
        for check in CHECKS:
            verdict = FAIL if (name, check) in failed else PASS
            cells[check] = verdict if name in cast.roles and applies[check] else NOT_APPLICABLE
        return cells

    return {name: row(name) for name in team.names}


def section_of(team: Team, table: Table, faulty: Set[str], *, in_full: bool) -> Section:
    """`faulty` are the nodes with a finding."""
    counts = f"Nodes: {len(table):,}. Edges: {len(team.pairs):,}. Era: {team.era}."
    marked = [name for name in table if name in faulty]
    lines = [f"{counts} With faults: {listed(marked)}." if marked else counts]
    remarks = {name: _remark(row, name in faulty) for name, row in table.items()}
    fits = len(team.pairs) <= MAX_DRAWN_EDGES
    if not fits:
        lines.append(f"The graph is not drawn, as it has more than {MAX_DRAWN_EDGES} edges.")
    return Section(
        f"Roles in {team.path}",
        tuple(lines),
        ("node", "exists", *CHECKS) if in_full else (),
        tuple((name, *row.values()) for name, row in table.items()) if in_full else (),
        "\n".join(_mermaid(team, remarks)) if fits else None,
        graph=Graph(remarks, tuple(team.pairs), team.ui_node),
    )


def _remark(row: Mapping[str, str], has_finding: bool) -> str:
    failures = ", ".join(check for check, cell in row.items() if cell == FAIL)
    return f"fails: {failures}" if failures else "has a fault" * has_finding


def _mermaid(team: Team, remarks: Mapping[str, str]) -> Iterator[str]:
    loaded = set(team.pairs)
    meant = {(min(pair), max(pair)) for edge in team.edges for pair in edge.meant} - loaded
    names = sorted({*remarks, *(name for pair in loaded | meant for name in pair)})
    # A name could be one of Mermaid's keywords, so it only ever stands in a label.
    ids = {name: f"n{number}" for number, name in enumerate(names)}
    yield "graph LR"
    for name in names:
        remark = remarks.get(name)
        label = f"{_escaped(name)}<br>{remark}" if remark else _escaped(name)
        shape = f'(["{label}"])' if name == team.ui_node else f'["{label}"]'
        yield f"    {ids[name]}{shape}{':::fault' if remark else ''}"
    yield from (f"    {ids[one]} --- {ids[other]}" for one, other in team.pairs)
    yield from (f"    {ids[one]} -. not loaded .- {ids[other]}" for one, other in sorted(meant))
    yield "    classDef fault stroke:#d1242f,stroke-width:3px"


def _escaped(name: str) -> str:
    return re.sub(r"[^\w .-]|^-", lambda match: f"#{ord(match[0])};", name)


def assumptions(team: Team) -> Iterator[str]:
    label = f"`{team.path}`"
    yield (
        f"{label} was read as of the `{team.era}` era, because {team.era_evidence}. "
        "`trueup roles --era` and the setting `roles.era` choose another."
    )
    if team.era is not Era.MARKDOWN:
        if any(layer.is_markdown for layer in team.layers):
            yield f"{label} has Markdown layers. They were read, but no daemon before 0.4.0 does."
        if any(edge.link == "--" and not edge.flaw for edge in team.edges):
            yield f"Today's daemon rejects the edges in {label}: it takes only `---`."
    if team.edges and not team.ui_node:
        yield f"{label} has no human-facing node (`ui_node`), so islands were not looked for."
    yield (
        "INCONCLUSIVE (environment): no file shows whether a tmux session is disabled in the "
        "daemon, or which nodes are live in talks_to_line."
    )


def gaps(cast: Cast) -> Iterator[str]:
    if cast.team.hides_edges:
        yield f"The edges of `{cast.team.path}` can't be read, so no route there was checked."
    if shells := [n for n, role in cast.roles.items() if "$(" in role.node.template.passage.text]:
        yield f"`$(...)` was not run, so its output is unread in the template of {listed(shells)}."
