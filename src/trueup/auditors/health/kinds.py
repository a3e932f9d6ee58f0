"""What one package builds: a service, a client, a tool or a library."""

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

_SCRIPTED = ("JavaScript", "Python")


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
        if self.is_desktop or self.is_mobile or self._shows("extension_files"):
            return ProjectKind.CLIENT
        if self._has_commands or self._declares_command:
            return ProjectKind.TOOL
        if self._package.is_published:
            return ProjectKind.LIBRARY
        if has_front_end:
            return ProjectKind.CLIENT
        if self._has("index.php public/index.php") and self._language == "PHP":
            return ProjectKind.SERVICE
        if self._is_distributed:
            return ProjectKind.LIBRARY
        if self._has_code("scripted_pages"):
            return ProjectKind.SERVICE
        if self._has_code("windows"):
            return ProjectKind.CLIENT
        if self._has_program:
            return ProjectKind.TOOL
        if self.has_pages:
            return ProjectKind.CLIENT
        # In these languages a library says that it is published.
        is_shipped = self.is_deployed and not self._package.languages.isdisjoint(_SCRIPTED)
        is_run = self.is_started or is_shipped or self._depends_on("bot")
        return ProjectKind.TOOL if is_run else ProjectKind.LIBRARY

    def _serves(self, entry: dict[str, Any]) -> bool:
        package, starts = self._package, entry.get("entry", ())
        if package.is_published and self._declares_command and self._is_for_the_terminal:
            return False
        # A tool may serve HTTP on the side, for a login or a profiler.
        is_tool = self._depends_on("terminal") or (self._has_commands and "needs" in entry)
        is_aside = package.is_published or is_tool
        if self.is_started and starts and not is_aside:
            return True
        if is_aside and not (self.is_started or self.is_deployed):
            return not (is_tool or self._declares_command) and self._starts_on_import(starts)
        return self._has(entry.get("markers", "")) or bool(find_in(self._codebase, package, starts))

    @property
    def _is_for_the_terminal(self) -> bool:
        """It has a parser of arguments, or an image that opens no port."""
        image = self._codebase.files.text(join(self._package.folder, "Dockerfile"))
        opens_no_port = "ENTRYPOINT" in image and "EXPOSE" not in image
        return opens_no_port or self._depends_on("argument_parser")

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
        own, folder = self._in_main_language, self._package.folder
        top = [path for path in own if folder_of(path) == folder]
        if self._language == "Python":
            # Any module may end in a demo of itself, and a script needs no such ending.
            is_script = any(matches_any_glob(name_of(path), self._known["mains"]) for path in own)
            return is_script or self._has_code("programs", top)
        # A library is at the top, and may have a command below.
        return self._has_code("programs", top or own)

    @cached_property
    def _is_distributed(self) -> bool:
        """A build that uploads its archives, which an application's may do too."""
        files, place = self._codebase.files, join(self._package.folder, "_")
        return any(
            files.find(path, pattern)
            for name, pattern in self._known["distributed"].items()
            for path in files.upwards(place, name)
        )

    def _has_code(self, topic: str, paths: list[str] | None = None) -> bool:
        pattern = self._known[topic].get(self._language)
        looked_at = self._in_main_language if paths is None else paths
        return bool(pattern) and any(self._codebase.files.find(p, pattern) for p in looked_at)

    @cached_property
    def _language(self) -> str | None:
        return self._codebase.main_language(self._sources)

    @cached_property
    def _in_main_language(self) -> list[str]:
        return [path for path in self._sources if self._codebase.language(path) == self._language]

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
