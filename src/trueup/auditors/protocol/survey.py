"""Choosing the repositories of a run, and gathering their rows into one outcome."""

from __future__ import annotations

from collections.abc import Sequence

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.protocol import row as cells
from trueup.auditors.protocol import rules, summary
from trueup.auditors.protocol.book import Book, BookReader
from trueup.auditors.protocol.fleet import Fleet, Member
from trueup.auditors.protocol.host import Host, source_of
from trueup.auditors.protocol.inspection import Inspection
from trueup.auditors.protocol.judging import START, rule_of
from trueup.auditors.protocol.options import Options
from trueup.auditors.protocol.places import is_url
from trueup.auditors.protocol.registry.known import known_failures
from trueup.auditors.protocol.row import Row
from trueup.auditors.protocol.signs import CORE_FILE, is_core_text
from trueup.model import Severity, Source, TrueupError, nearest
from trueup.repo.git import GitError
from trueup.repo.tree import join


def survey(context: Context) -> Outcome:
    options = Options.of(context.options)
    book = _read_book(context, options)
    if not book.registry and not _can_go_alone(context, options, book):
        return Outcome()
    fleet = Fleet(context, options, book)
    host = Host(fleet)
    members = _chosen(fleet)
    _fetch(fleet, members)
    ids = [rule.id for pack in book.packs for rule in pack.rules]
    ids += [shared.id for _, shared in host.shared if context.change or not shared.on_change]
    nameable = [*ids, *cells.STATES, *(shared.id for _, shared in host.shared)]
    known = known_failures(book.registry, nameable, context.note) if book.registry else set()
    rows = [_row_of(member, fleet, host, ids, known) for member in members]
    if host.checkout and fleet.host and fleet.host.prefix is None:
        host.checkout.close()
    for note in summary.notes(fleet, host, rows, known):
        context.note(note)
    return Outcome(
        findings=[finding for row in rows for finding in row.findings],
        data=summary.data(fleet, rows, ids) if context.own_command else {},
        sections=list(summary.left_behind(fleet, host, rows)),
        sources={(row.label, path): each for row in rows for path, each in row.sources.items()},
        rules=[rule_of(rule) for pack in book.packs for rule in pack.rules],
    )


def _read_book(context: Context, options: Options) -> Book:
    try:
        return BookReader(context, options).read()
    except TrueupError:
        if context.suspects is None:
            raise
    # The change mends the registry or a pack. Its base is held to the mended one.
    try:
        return BookReader(context, options, from_disk=True).read()
    except TrueupError:
        return Book(())


def _can_go_alone(context: Context, options: Options, book: Book) -> bool:
    if options.shard or options.repos or options.cloner:
        raise TrueupError("--shard, --repo and --clone need a registry; name one with --registry")
    if book.packs and not book.is_default:
        return True
    if not context.own_command:
        trees = [context.tree, *([context.change.base] if context.change else [])]
        sources = filter(None, (tree.try_read(CORE_FILE) for tree in trees))
        return bool(book.packs) and any(is_core_text(source.text) for source in sources)
    if not book.packs or not context.tree.exists(CORE_FILE):
        raise TrueupError(
            f"there is no registry, no rule pack and no {CORE_FILE} here; name a registry with "
            "--registry, or print one with `trueup protocol --discover DIR`"
        )
    return True


def _chosen(fleet: Fleet) -> list[Member]:
    context, options, members = fleet.context, fleet.options, list(fleet.members.values())
    if context.own_command:
        for name in options.repos:
            if not fleet.find(name):
                hint = nearest(name, (member.name for member in members))
                raise TrueupError(f"--repo: `{name}` is not a registered repository{hint}")
        if options.repos:
            members = [member for member in members if member in map(fleet.find, options.repos)]
        index, count = options.shard or (1, 1)
        return members[index - 1 :: count]
    if context.suspects is not None:
        labels = {finding.repo for finding in context.suspects}
        return [member for member in members if member.is_here and fleet.label(member) in labels]
    return members if _reaches_others(fleet) else [m for m in members if m.prefix is not None]


def _reaches_others(fleet: Fleet) -> bool:
    """Other repositories are the concern only of the one that holds their rule book."""
    context, book, host = fleet.context, fleet.book, fleet.host
    files = set(book.own_files) if book.holder.startswith(context.repo.root) else set()
    if host and host.prefix is not None:
        for pack in book.packs:
            paths = (pack.file, *(source_of(pack, shared) for shared in pack.shared))
            files |= {join(host.prefix, path) for path in paths}
        files |= {context.tree.resolve(path) or path for path in files}
    if context.focus is not None:
        files &= context.focus
    return bool(files & context.change.paths if context.change else files)


def _fetch(fleet: Fleet, members: Sequence[Member]) -> None:
    cloner, host = fleet.options.cloner, fleet.host
    if not cloner or not host:
        return
    wanted = [m for m in dict.fromkeys([host, *members]) if not m.is_here and is_url(m.location)]
    packs = fleet.book.packs
    files = {part.file or pack.file for pack in packs for part in pack.rules}
    files |= {part.file or pack.file for pack in packs for part in pack.shared}
    sources = {
        source_of(pack, each) for pack in packs for each in pack.shared if not each.on_change
    }
    if any(check.paths for pack in packs for rule in pack.rules for check in rule.checks):
        files.add("**/.gitignore")
    past_of = {host.location: sorted(sources | {pack.file for pack in packs})}
    clones = cloner.fetch([member.location for member in wanted], sorted(files), past_of)
    for member in wanted:
        if isinstance(clone := clones[member.location], str):
            member.clone = clone
        else:
            member.absence = str(clone)


def _row_of(
    member: Member, fleet: Fleet, host: Host, ids: Sequence[str], known: set[tuple[str, str]]
) -> Row:
    row = Row(member, fleet.label(member), known)
    if member.is_here:
        checkout = fleet.open(member)
        try:
            Inspection(row, checkout, fleet, host).run()
            return row
        except GitError as error:
            if not member.clone:
                raise
            row, member.absence = Row(member, row.label, known), str(error)
        finally:
            if member.prefix is None:
                checkout.close()
    row.state, row.cells = cells.MISSING, dict.fromkeys(ids, cells.MISSING)
    if fleet.context.own_command and fleet.book.packs:
        source = Source(fleet.book.packs[0].file, "", exists=False)
        message = (
            f"{'the host' if member.is_host else 'the repository'} is not here: {member.absence}"
        )
        severity = None if member.is_host else Severity.MINOR
        row.report(
            rules.MISSING, cells.MISSING, source, START, member.name, message, None, severity
        )
    return row
