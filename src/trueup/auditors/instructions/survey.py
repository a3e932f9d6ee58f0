"""What the rules look at: the instruction files, and the pages among them that are due."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from trueup.auditors.contract import BaseSurvey, Context
from trueup.auditors.instructions.claims.driver import Inquiry
from trueup.auditors.instructions.claims.model import Claim, Ending
from trueup.auditors.instructions.claims.names import Names, sort_of
from trueup.auditors.instructions.command_index import CommandIndex
from trueup.auditors.instructions.configuration.files import (
    SettingsEntry,
    SettingsFile,
    all_settings,
    settings_in_front_matter,
)
from trueup.auditors.instructions.diagnosis import diagnose
from trueup.auditors.instructions.discovery import discover
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.settings import Settings
from trueup.auditors.instructions.unresolved import Diagnosis
from trueup.facts.agent_settings import settings_files
from trueup.facts.clients import Holds
from trueup.facts.definitions import Sort
from trueup.model import UnreadableError


class Survey(BaseSurvey):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        if not context.change and not context.is_base:
            context.history.prefetch()
        elif context.change and context.change.removed:
            context.change.base.prefetch()
        self.settings = Settings.of(context.settings)
        self.inventory = discover(context.tree, self.settings.include)
        self.documents = self.inventory.documents
        self.commands = CommandIndex(context)
        self.pages: list[Page] = []
        # All the reading comes first, while git still walks the history.
        for doc in self.documents.values():
            if context.wants(doc.path) and context.reach.covers(doc.source):
                try:
                    self.pages.append(Page(doc, context))
                except UnreadableError as error:
                    self.inventory.unreadable.append(error)

    @cached_property
    def settings_files(self) -> list[SettingsFile]:
        files, unreadable = all_settings(self.context.tree)
        for error in unreadable:
            self.context.note(f"{error.path} was not audited: {error.cause}.")
        return files

    def entries(self, *wanted: Holds) -> Iterator[SettingsEntry]:
        """The values of some kinds of field, in the settings and front matter that are due."""
        inline = filter(None, (settings_in_front_matter(page.doc) for page in self.pages))
        reach = self.context.reach
        is_due = reach.everything or not reach.paths.isdisjoint(settings_files(self.context.tree))
        for file in chain(self.settings_files if is_due else (), inline):
            if self.context.wants(file.source.path):
                yield from file.entries(*wanted)

    @cached_property
    def listed_folders(self) -> set[str | None]:
        """The folders that a plugin's manifest names."""
        return {entry.path for file in self.settings_files for entry in file.entries("folder")}

    @cached_property
    def diagnoses(self) -> list[Diagnosis]:
        return [found for page in self.pages for found in diagnose(page)]

    @cached_property
    def inquiry(self) -> Inquiry:
        return Inquiry(self.context, self.pages)

    @cached_property
    def removed_names(self) -> list[tuple[Ending[Claim], Sort | None]]:
        return [(each, sort_of(each)) for each in self.inquiry.endings(Names(self.context))]
