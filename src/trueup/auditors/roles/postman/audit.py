"""The triage gate, and then the checks of each node that passes it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from trueup.auditors.roles.fault import Audited, Checks, verdicts_of
from trueup.auditors.roles.places import postman_folder
from trueup.auditors.roles.postman import config_rules, overview, route_rules, template_rules
from trueup.auditors.roles.postman.load import is_configuration, load_team
from trueup.auditors.roles.postman.roles import Cast
from trueup.auditors.roles.scope import Scope

_GATE: Checks = {
    config_rules.broken_file: "Configuration (file does not load)",
    config_rules.bad_edge: "Configuration (edges)",
    config_rules.dropped_edge: "Configuration (edges)",
    config_rules.junk_node: "Configuration (edges)",
    config_rules.missing_node: "File existence",
    config_rules.duplicate_section: "Configuration (sections)",
    config_rules.cut_off: "Configuration (reachability)",
}
_TEMPLATE: Checks = {
    template_rules.pong: "PONG awareness",
    template_rules.routing: "Routing clarity",
    template_rules.completion: "Completion protocol",
    template_rules.fallback: "Fallback routing",
    route_rules.cross_edge: "Cross-edge consistency",
    template_rules.on_join: "on_join completeness",
    route_rules.dead_letter: "Mail to postman",
    route_rules.unsent_signal: "Signal agreement",
}
CHECKS = (*_GATE, *_TEMPLATE)


def audit(scope: Scope) -> Iterator[Audited]:
    folders: dict[str, list[str]] = {}
    for path in scope.paths:
        if (folder := postman_folder(path)) is not None:
            folders.setdefault(folder, []).append(path)
    changed = set(map(postman_folder, scope.changed))
    for folder, paths in sorted(folders.items()):
        if scope.wants(paths, is_changed=folder in changed) and is_configuration(
            scope.context, folder
        ):
            yield _audit_team(scope, Cast(load_team(scope.context, folder)), folder in changed)


def _audit_team(scope: Scope, cast: Cast, is_changed: bool) -> Audited:
    context, team = scope.context, cast.team
    verdicts = list(verdicts_of(_GATE, cast))
    for role in cast.roles.values():
        verdicts += verdicts_of(_TEMPLATE, role)
    # What holds on every commit would be noise in a hook.
    standing = overview.assumptions(team) if context.own_command or not context.change else ()
    for note in (*standing, *overview.gaps(cast)):
        context.note(note)
    # A column of the table is named after its rule.
    failed = {(v.node, v.finding.rule.partition("/")[2].replace("-", "_")) for v in verdicts}
    table = overview.table_of(cast, failed)
    faulty = {verdict.node for verdict in verdicts}
    section = overview.section_of(team, table, faulty, in_full=scope.shows_overview)
    data = {
        "path": team.folder or ".",
        "era": team.era.value,
        "era_evidence": team.era_evidence,
        "ui_node": team.ui_node,
        "edges": team.pairs,
        "nodes": table,
    }
    return Audited(verdicts, "configs", data, [replace(section, in_review=is_changed)])
