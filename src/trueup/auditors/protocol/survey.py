"""One run: read the rule book, audit each chosen repository, and gather the rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.protocol import row as cells
from trueup.auditors.protocol import rules, selection, summary
from trueup.auditors.protocol.book import Book, BookReader
from trueup.auditors.protocol.fleet import Fleet, Member
from trueup.auditors.protocol.host import Host
from trueup.auditors.protocol.inspection import Inspection
from trueup.auditors.protocol.judging import START, rule_of
from trueup.auditors.protocol.matrix import Matrix
from trueup.auditors.protocol.options import Options
from trueup.auditors.protocol.registry.known import known_failures
from trueup.auditors.protocol.row import Row
from trueup.auditors.protocol.signs import CORE_FILE, is_core_text
from trueup.model import Severity, Source, TrueupError
from trueup.repo.git import GitError


def survey(context: Context) -> Outcome:
    options = Options.of(context.options)
    book = _read_book(context, options)
    outcome, notes = Outcome(), list(book.notes)
    is_concerned = selection.is_concerned(context, book)
    # A removed file may be one that an instruction file names.
    is_due = is_concerned or (context.change and context.change.removed)
    if is_due and (book.registry or _can_go_alone(context, options, book)):
        outcome = _audit_fleet(Fleet(context, options, book), notes)
    # What is absent stays so, and a commit that has nothing to do with it needn't hear of it.
    for note in notes if is_concerned else ():
        context.note(note)
    return replace(outcome, rules=[rule_of(rule) for pack in book.packs for rule in pack.rules])


def _audit_fleet(fleet: Fleet, notes: list[str]) -> Outcome:
    context, book, members = fleet.context, fleet.book, selection.chosen(fleet)
    selection.fetch(fleet, members)
    with Host(fleet) as host:
        ids = [rule.id for pack in book.packs for rule in pack.rules]
        nameable = [*ids, *cells.STATES, *(shared.id for _, shared in host.shared)]
        ids += [shared.id for _, shared in host.shared if not shared.on_change]
        known = known_failures(book.registry, nameable, notes.append) if book.registry else set()
        rows = [_row_of(member, fleet, host, ids, known) for member in members]
        notes += summary.notes(fleet, host, rows, known)
        sections = list(summary.left_behind(fleet, host, rows))
    if fleet.options.overview and not context.own_command:
        here = [row for row in rows if row.member.is_here]
        sections += Matrix(summary.data(fleet, here, ids)).sections()
    return Outcome(
        findings=[finding for row in rows for finding in row.findings],
        data=summary.data(fleet, rows, ids) if context.own_command else {},
        sections=sections,
        sources={(row.label, path): each for row in rows for path, each in row.sources.items()},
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
            " ".join(book.notes)
            or f"there is no registry, no rule pack and no {CORE_FILE} here; name a registry with "
            "--registry, or print one with `trueup protocol --discover DIR`"
        )
    return True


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
        what, severity = ("host", None) if member.is_host else ("repository", Severity.MINOR)
        message = f"the {what} is not here: {member.absence}"
        row.report(rules.MISSING, row.state, source, START, member.name, message, None, severity)
    return row
