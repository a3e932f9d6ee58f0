"""Daemon-level faults. No template can mend them, so they come without a patch."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from trueup.auditors.roles.fault import Fault
from trueup.auditors.roles.places import DAEMON, POSTMAN_TOML
from trueup.auditors.roles.postman.edges import Edge, Flaw
from trueup.auditors.roles.postman.era import Era
from trueup.auditors.roles.postman.roles import Cast
from trueup.auditors.roles.postman.team import OLD_SETTINGS, Team
from trueup.model import Severity, Span, rule
from trueup.model.phrases import listed

_NO_PATCH = "No template patch can mend this."
# Looking for a near miss compares every pair of names.
_MOST_NAMES_TO_COMPARE = 200


@rule("roles/broken-file", Severity.BLOCKING)
def broken_file(cast: Cast) -> Iterator[Fault]:
    """The daemon can't load a file of its configuration.

    tmux-a2a-postman doesn't start with a broken `postman.toml`. It skips any other broken file
    with only a line in its log, so nodes run without their templates. A Mermaid label that is
    left open breaks only the picture, so that is minor.
    """
    team = cast.team
    for layer in team.layers:
        name = posixpath.basename(layer.path)
        effect = "won't start with" if name == POSTMAN_TOML else "skips"
        for damage in layer.damages:
            node = damage.nodes[0] if len(damage.nodes) == 1 else DAEMON
            yield Fault(
                damage.span,
                name if node == DAEMON else node,
                f"The daemon {effect} `{name}`, because {damage.cause}",
                field=team.field(damage.span, node),
                remedy=f"{_NO_PATCH} Correct line {damage.span.line} of {name}.",
                node=node,
            )
        for line in layer.unclosed_labels:
            yield Fault(
                line.span,
                name,
                f"`{line.text}` leaves a bracket open, so Mermaid can't draw the graph",
                severity=Severity.MINOR,
                field=team.field(line.span, DAEMON, "edges"),
                remedy=f"{_NO_PATCH} Close the bracket on line {line.span.line} of {name}.",
                node=DAEMON,
            )


@rule("roles/bad-edge", Severity.BLOCKING)
def bad_edge(cast: Cast) -> Iterator[Fault]:
    """The daemon rejects an edge of `postman.toml`.

    The TOML eras take `a -- b` and `a --> b`, but not both in one chain. Since version 0.6.2 the
    only edge is `a --- b`.
    """
    for edge in _flawed(cast.team, Flaw.REJECTED):
        since = " since version 0.6.2" if edge.link == "---" and "--" in edge.text else ""
        text = f"The daemon rejects the edge `{edge.text}`{since}"
        yield _edge_fault(cast.team, edge, edge.text, text)


@rule("roles/dropped-edge", Severity.IMPORTANT)
def dropped_edge(cast: Cast) -> Iterator[Fault]:
    """Mermaid draws an edge that the daemon silently drops.

    The daemon reads only `a --- b`. With any other link the picture looks right, and the two
    nodes can't write to each other.
    """
    for edge in _flawed(cast.team, Flaw.DROPPED):
        text = f"The daemon silently drops the edge `{edge.text}`"
        yield _edge_fault(cast.team, edge, edge.text, text)


@rule("roles/junk-node", Severity.BLOCKING)
def junk_node(cast: Cast) -> Iterator[Fault]:
    """An edge makes a node out of stray punctuation.

    The daemon only splits an edge at its link. An arrowhead, a label or `&` becomes part of a
    name, and the node that was meant is left without the edge.
    """
    for edge in _flawed(cast.team, Flaw.JUNK):
        text = f"The edge `{edge.text}` links to a junk node named {listed(list(edge.junk))}"
        yield _edge_fault(cast.team, edge, edge.junk[0], text)


def _flawed(team: Team, flaw: Flaw) -> Iterator[Edge]:
    return (edge for edge in team.edges if edge.flaw is flaw)


def _edge_fault(team: Team, edge: Edge, subject: str, text: str) -> Fault:
    mended = [f"{one} {edge.link} {other}" for one, other in edge.meant] or [f"a {edge.link} b"]
    return Fault(
        edge.span,
        subject,
        f"{text}; write {listed(mended)}",
        field=team.field(edge.span, DAEMON, "edges"),
        remedy="\n".join([f"{_NO_PATCH} Write the edge as:", *mended]),
        node=edge.named[0] if edge.named else DAEMON,
    )


@rule("roles/missing-node", Severity.BLOCKING)
def missing_node(cast: Cast) -> Iterator[Fault]:
    """An edge names a node that no file defines.

    In the TOML eras the daemon won't start. Today it makes a node with no template, so the finding
    is minor. A table's header names its node, whatever the file is called.
    """
    team = cast.team
    if DAEMON in team.unseen:  # The main file, which may define any node.
        return
    known = {DAEMON, *team.definitions, *team.lost, *team.unseen}
    for edge in team.edges:
        for name in edge.chain:
            if name in known or name in edge.junk:
                continue
            known.add(name)
            is_today = team.era is Era.MARKDOWN
            effect = "it runs with no template" if is_today else "the daemon won't start"
            file = f"nodes/{name}.{'md' if is_today else 'toml'}"
            yield Fault(
                edge.span_of(name),
                name,
                f"No file defines the node `{name}`, so {effect}{_hint(team, name)}",
                severity=Severity.MINOR if is_today else None,
                field=f"{file}:[{name}].template",
                remedy=f"{_NO_PATCH} Define {name} in {file}, or correct the edge.",
            )


def _hint(team: Team, name: str) -> str:
    from difflib import get_close_matches

    if name in OLD_SETTINGS and team.era is not Era.MARKDOWN:
        return f"; `[{name}]` holds settings of the daemon, and can't be a node"
    if name.lower() in team.definitions:
        return f"; letter case makes it another node than `{name.lower()}`"
    if len(team.names) > _MOST_NAMES_TO_COMPARE:
        return ""
    for other, node in team.definitions.items():
        if posixpath.basename(node.span.path) == f"{name}.toml":
            return f"; the table in `{name}.toml` is named `{other}`"
    close = get_close_matches(name, team.definitions, n=1, cutoff=0.8)
    return f"; did you mean `{close[0]}`?" if close else ""


@rule("roles/duplicate-section", Severity.MINOR)
def duplicate_section(cast: Cast) -> Iterator[Fault]:
    """Two sections of `postman.md` have one name, so the first is never delivered.

    A section starts at every `## ` line with a backticked name, even inside a code fence.
    """
    for layer in cast.team.layers:
        for node in layer.shadowed:
            yield Fault(
                node.span,
                node.name,
                f"A later section named `{node.name}` replaces this one",
                field=cast.team.field(node.span, node.name, "template"),
                remedy=f"{_NO_PATCH} Merge the two sections.",
            )


@rule("roles/cut-off", Severity.IMPORTANT)
def cut_off(cast: Cast) -> Iterator[Fault]:
    """No chain of edges leads from a node to the human-facing one.

    It gets no work, and its results reach nobody. A node in no edge may be parked on purpose, so
    that is minor unless another template still sends to it.
    """
    team = cast.team
    if team.hides_edges:
        return
    if not team.edges:
        yield from _no_edges(team)
        return
    if (ui := team.declared_ui_node) and ui.text and not team.ui_node:
        text = f"The human-facing node `{ui.text}` is no node of this configuration"
        yield _wiring_fault(team, ui.span, ui.text, text, "Name one of the nodes as ui_node.")
    flawed = {name for edge in team.edges for name in edge.named}
    in_edges = {name.lower() for edge in team.edges for name in edge.chain} | flawed
    wanted = {name for role in cast.roles.values() for name in role.recipients}
    # A human-facing node without edges is one fault, not one for every other node.
    has_hub = len(team.distances) > 1
    for name, node in team.definitions.items():
        if name.lower() not in in_edges:
            is_needed = name in wanted or name == team.ui_node
            text = f"`{name}` is in no edge, so it is cut off from every other node"
            severity = None if is_needed else Severity.MINOR
            yield _wiring_fault(team, node.span, name, text, "Add an edge for it.", severity)
        elif has_hub and name not in team.distances and team.graph.neighbours(name):
            text = f"`{name}` is cut off: no edges lead to the human-facing node `{team.ui_node}`"
            advice = f"Add an edge to a node that reaches {team.ui_node}."
            yield _wiring_fault(team, node.span, name, text, advice)


def _no_edges(team: Team) -> Iterator[Fault]:
    """A configuration that only holds settings has nothing to cut off."""
    spans = [layer.edges_span for layer in team.layers if layer.edges_span]
    if team.definitions:
        span = spans[-1] if spans else Span(team.path)
        text = "The daemon finds no edges, so no node can write to another"
        if span.path.endswith(".md"):
            text += (
                "; they belong in a closed, backtick-fenced `mermaid` block of the `edges` section"
            )
        yield _wiring_fault(team, span, "edges", text, "Add the edges.")


def _wiring_fault(
    team: Team, span: Span, name: str, text: str, advice: str, severity: Severity | None = None
) -> Fault:
    place = team.edges[0].span if team.edges else span
    field = team.field(place, DAEMON, "edges")
    return Fault(span, name, text, None, severity, field=field, remedy=f"{_NO_PATCH} {advice}")
