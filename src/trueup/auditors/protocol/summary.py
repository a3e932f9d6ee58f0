"""What a run has to say beside its findings: the matrix, the notes, and who is left behind."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256

from trueup.auditors.protocol import checks, rules, sharing
from trueup.auditors.protocol import row as cells
from trueup.auditors.protocol.fleet import Fleet
from trueup.auditors.protocol.host import Host
from trueup.auditors.protocol.row import Row
from trueup.model import Section
from trueup.model.phrases import joined

_MAX_NAMES = 20


def data(fleet: Fleet, rows: Sequence[Row], ids: Sequence[str]) -> dict[str, object]:
    positions = {member: number for number, member in enumerate(fleet.members.values(), 1)}
    return {
        "matrix": {
            row.member.name: {
                key: row.shown(key) if key in row.cells else cells.NOT_APPLICABLE for key in ids
            }
            for row in rows
        },
        "repositories": {
            row.member.name: {
                "position": positions[row.member],
                "type": row.member.type,
                "host": bool(row.member.is_host),
                "state": row.state,
            }
            for row in rows
        },
        # For the command, which takes it out again.
        "run": {"scope": _scope(fleet), "digest": _digest(fleet)},
    }


def _scope(fleet: Fleet) -> str:
    registry, count = fleet.book.registry, len(fleet.members)
    if not registry:
        return "this repository alone"
    if fleet.options.repos:
        return listed(fleet.options.repos)
    return f"the {count:,} repositories of the registry" if count > 1 else "one repository"


def _digest(fleet: Fleet) -> str:
    """What the shards of one run have in common, on whichever machines they run."""
    members = [(each.name, each.type, each.is_host) for each in fleet.members.values()]
    registry = fleet.book.registry
    expected = registry and (registry.expected, [issue[:2] for issue in registry.known_issues])
    packs = [pack.model_dump_json(exclude_defaults=True) for pack in fleet.book.packs]
    return sha256(ascii((members, expected, packs, fleet.options.repos)).encode()).hexdigest()[:20]


def notes(
    fleet: Fleet, host: Host, rows: Sequence[Row], known: Collection[tuple[str, str]]
) -> Iterator[str]:
    """Under `trueup protocol` no note may span repositories, or shards could not be merged."""
    context, registry = fleet.context, fleet.book.registry
    if not context.own_command:
        yield from _unseen(fleet, rows)
    elif registry and not fleet.options.repos:
        yield from fleet.unregistered()
    issues: dict[str, list[str]] = {}
    for name, key in sorted(known):
        issues.setdefault(name, []).append(key)
    for row in rows:
        name = row.member.name
        if context.own_command and row.state in (cells.MISSING, cells.UNREADABLE, cells.CORRUPT):
            yield f"{name} is {row.state}, so it was not audited in full."
        if row.member.prefix is None and not context.own_command:
            continue
        for reason, ids in row.unchecked.items():
            yield f"{name}: {listed(ids)} could not be checked, as {reason}."
        for key in issues.get(name, ()):
            if _is_mended(key, row) and registry:
                yield f"The known issue {name}: {key} now passes, and can leave {registry.path}."
        has_drifted = any(cell in (cells.BEHIND, cells.EDITED) for cell in row.cells.values())
        if has_drifted and host.checkout and not host.checkout.has_whole_history():
            yield (
                "The host is a shallow clone or a plain folder, so a copy that is behind can't "
                "always be told from one that was edited."
            )


def _is_mended(key: str, row: Row) -> bool:
    if key in cells.STATES:
        return row.state is None
    return row.cells.get(key) in (cells.PASS, cells.DECLARED)


def _unseen(fleet: Fleet, rows: Sequence[Row]) -> Iterator[str]:
    if not fleet.book.registry:
        return
    members = fleet.members.values()
    if absent := [member.name for member in members if not member.is_here]:
        yield f"Not checked out here, so not audited: {listed(absent)}."
    if not any(member.prefix is not None for member in members):
        for pack in fleet.book.packs:
            if fleet.context.tree.is_file(pack.file):
                yield fleet.unregistered_note(pack.file, f"./{pack.file}")


def left_behind(fleet: Fleet, host: Host, rows: Sequence[Row]) -> Iterator[Section]:
    """The repositories that hold a copy of what the change edits, whether they are here or not."""
    edited = list(host.edited_by_the_change())
    table = []
    for row in rows if edited else ():
        member = row.member
        if member.is_here:
            subjects = {each.subject for each in row.findings if each.rule == rules.BEHIND.id}
            behind = [canon for canon in edited if canon.shared.id in subjects]
        else:
            behind = [each for each in edited if checks.is_of_type(member, each.shared.types)]
        if behind:
            names = ", ".join(sharing.name_of(canon.shared) for canon in behind)
            table.append((member.name, names, "yes" if member.is_here else "no, it is not here"))
    if table:
        yield Section(
            "Repositories that this change puts behind the host",
            header=("Repository", "Behind in", "Checked"),
            rows=tuple(table),
            in_review=True,
        )


def listed(names: Sequence[str]) -> str:
    return joined(names, most=_MAX_NAMES)
