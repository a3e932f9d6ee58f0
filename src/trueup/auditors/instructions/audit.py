"""Runs the rules over the instruction files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.instructions.catalogue import Catalogue
from trueup.auditors.instructions.diagnosis import diagnose
from trueup.auditors.instructions.discovery import Inventory, discover
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.reach import reach_of
from trueup.auditors.instructions.rules.commands import dead_command
from trueup.auditors.instructions.rules.copies import copy_drift, with_twins
from trueup.auditors.instructions.rules.identifiers import removed_identifier
from trueup.auditors.instructions.rules.links import dead_anchor, dead_import, dead_link
from trueup.auditors.instructions.rules.loading import front_matter, unreadable, wrong_file_name
from trueup.auditors.instructions.rules.paths import missing_path, stale_path, wrong_case
from trueup.auditors.instructions.rules.scopes import dead_scope
from trueup.auditors.instructions.rules.size import size_limit
from trueup.facts.definitions import removed_definitions
from trueup.model import Finding, UnreadableError
from trueup.repo.git_trees import NOT_IN_CLONE

RULES = (
    stale_path.rule,
    wrong_case.rule,
    missing_path.rule,
    dead_link.rule,
    dead_anchor.rule,
    dead_import.rule,
    dead_command.rule,
    dead_scope.rule,
    front_matter.rule,
    wrong_file_name.rule,
    size_limit.rule,
    copy_drift.rule,
    removed_identifier.rule,
    unreadable.rule,
)


def audit(context: Context) -> Outcome:
    inventory = discover(context.tree, context.settings.get("include", ()))
    documents, change = inventory.documents, context.change
    removed = removed_definitions(change, context.tree, context.history) if change else {}
    reaches = reach_of(change, context.tree, removed) if change else lambda doc: True
    catalogue = Catalogue(context)
    findings: list[Finding] = []
    pages = [
        Page(doc, context) for doc in documents.values() if context.wants(doc.path) and reaches(doc)
    ]
    # All the reading comes first, while git still walks the history.
    for page in pages:
        try:
            page.read()
        except UnreadableError as excess:
            inventory.unreadable.append(excess)
    too_large = {error.path for error in inventory.unreadable}
    for page in pages:
        if page.doc.path not in too_large:
            findings += _audit_page(page, inventory, catalogue, removed)
    for error in inventory.unreadable:
        if error.cause == NOT_IN_CLONE and context.wants(error.path):
            context.note(f"{error.path} was not audited: {error.cause}.")
    findings += unreadable(error for error in inventory.unreadable if error.cause != NOT_IN_CLONE)
    findings += size_limit(documents, context)
    findings = with_twins(findings, documents)
    return Outcome([*findings, *copy_drift(documents, context, findings)])


def _audit_page(
    page: Page, inventory: Inventory, catalogue: Catalogue, removed: Mapping[str, str]
) -> Iterator[Finding]:
    diagnoses = list(diagnose(page))
    yield from stale_path(diagnoses)
    yield from wrong_case(diagnoses)
    yield from missing_path(diagnoses)
    yield from dead_link(page)
    yield from dead_anchor(page)
    yield from dead_import(page, inventory.hops)
    yield from dead_command(page, catalogue)
    yield from dead_scope(page)
    yield from front_matter(page.doc)
    yield from wrong_file_name(page.doc)
    yield from removed_identifier(page, removed)
