"""What one package builds: a service, a client, a tool or a library."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import Any

from trueup.auditors.health.clues import find_in
from trueup.auditors.health.codebase import Codebase, Package
from trueup.auditors.health.tables import table
from trueup.facts.files import folder_of, name_of
from trueup.repo.tree import join
from trueup.text.word_lists import matches_any_glob


class ProjectKind(StrEnum):
    SERVICE = "service"
    CLIENT = "client"
    TOOL = "tool"
    LIBRARY = "library"


class Traits:
    """What tells the kind of a package."""

    def __init__(self, codebase: Codebase, package: Package) -> None:
        self._codebase, self._package = codebase, package
        self._known = table("stack")["kinds"]
        self.is_started = any(manifest.has_start_script for manifest in package.manifests)
        self.is_deployed = self._has(self._known["deployment"])
        self.has_pages = self._has(self._known["pages"])

    def kind(self, servers: Iterable[dict[str, Any]], has_front_end: bool) -> ProjectKind:
        """`servers` are the entries of the server frameworks that the package can use."""
        # A desktop application's server is only for its own window.
        if (self.is_deployed or not self.is_desktop) and any(map(self._serves, servers)):
            return ProjectKind.SERVICE
        if self.is_desktop or self.is_mobile:
            return ProjectKind.CLIENT
        if self._has_commands or self._declares_command or self._has_program:
            return ProjectKind.TOOL
        is_client = (self.has_pages or has_front_end) and not self._package.is_published
        return ProjectKind.CLIENT if is_client else ProjectKind.LIBRARY

    def _serves(self, entry: dict[str, Any]) -> bool:
        package, starts = self._package, entry.get("entry", ())
        if package.is_published and self._declares_command and self._depends_on("argument_parser"):
            return False
        # A tool may serve HTTP on the side, for a login or a profiler.
        is_tool = self._depends_on("terminal") or (self._has_commands and "needs" in entry)
        is_aside = package.is_published or is_tool
        if self.is_started and starts and not is_aside:
            return True
        if is_aside and not (self.is_started or self.is_deployed):
            return not (is_tool or self._declares_command) and self._starts_on_import(starts)
        return self._has(entry.get("markers", "")) or bool(find_in(self._codebase, package, starts))

    def _starts_on_import(self, starts: Iterable[str]) -> bool:
        """`app = FastAPI()` in a main module is an application, whatever its manifest says."""
        patterns = [rf"^(?:const )?\w+ = [\w.]*{each}" for each in starts]
        mains = (p for p in self._sources if matches_any_glob(name_of(p), self._known["mains"]))
        return any(any(self._codebase.code(path).matches(patterns)) for path in mains)

    @cached_property
    def is_desktop(self) -> bool:
        is_program = self._declares_command or not self._package.is_published
        return is_program and (self._depends_on("desktop") or self._shows("desktop_files"))

    @cached_property
    def is_mobile(self) -> bool:
        return not self._package.is_published and self._shows("app_files")

    @cached_property
    def _has_commands(self) -> bool:
        return self._depends_on("terminal") or self._depends_on("command_line")

    @cached_property
    def _declares_command(self) -> bool:
        return any(manifest.has_command for manifest in self._package.manifests)

    @cached_property
    def _has_program(self) -> bool:
        """In a language whose manifest can't say so, or with no manifest to say it."""
        codebase, package = self._codebase, self._package
        language = next(iter(codebase.by_language(self._sources)), "")
        if package.is_published or not (start := self._known["programs"].get(language)):
            return False
        own = [path for path in self._sources if codebase.language(path) == language]
        top = [path for path in own if folder_of(path) == package.folder]
        # Go's libraries are at the top, and may have a command below.
        looked_at = top or (own if language == "Go" else [])
        return any(re.search(start, codebase.files.text(path), re.MULTILINE) for path in looked_at)

    @cached_property
    def _sources(self) -> list[str]:
        return self._codebase.product_of(self._package)

    def _depends_on(self, topic: str) -> bool:
        declared = (each for manifest in self._package.manifests for each in manifest.dependencies)
        return any(matches_any_glob(d.name, self._known[topic]) for d in declared if not d.indirect)

    def _shows(self, topic: str) -> bool:
        package, files = self._package, self._codebase.files
        manifests = [*(each.path for each in package.manifests), *package.unread]
        for name, pattern in self._known[topic].items():
            paths = [path for path in manifests if matches_any_glob(name_of(path), name)]
            if any(files.find(path, pattern) for path in paths or [join(package.folder, name)]):
                return True
        return False

    def _has(self, names: str) -> bool:
        folder = self._package.folder
        return any(self._codebase.tree.exists(join(folder, name)) for name in names.split())
