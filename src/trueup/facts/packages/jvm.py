"""pom.xml, Gradle's build scripts and version catalogs, and gradle.lockfile."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from trueup.facts.files import Files, folder_of
from trueup.facts.packages import formats
from trueup.facts.packages.formats import dig, expand, origin_among
from trueup.facts.packages.model import Dependency, Lock, Manifest
from trueup.model import UnreadableError
from trueup.model.advisories import Origin, Release
from trueup.repo.tree import join

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# Its parent, BOM and plugin give all artifacts of this group their own version.
_BOOT = "org.springframework.boot"
_MAX_PARENTS = 10
_DECLARATION = re.compile(
    r"(?m)(?:^|[{;])[ \t]*(\w*(?:[iI]mplementation|[aA]pi|Only|[cC]ompile|[rR]untime|Processor))"
    r"[ \t(]+(?:(?:enforcedP|p)latform\()?([^\n}]*(?:\}[^\n}]*)?)"
)
_RUNTIME = re.compile(
    r"(?:\w*Main|release)?(?:[iI]mplementation|[aA]pi|[rR]untime(?:Only)?|compile)"
)
_SCRIPTS = (
    "gradle.properties",
    "build.gradle",
    "build.gradle.kts",
    "settings.gradle",
    "settings.gradle.kts",
)


def _dependency(name: str, wanted: str, runtime: bool, origin: Origin, alias: str) -> Dependency:
    exact = re.fullmatch(r"\[?(\d[\w.-]*)\]?", wanted)
    pin = exact[1] if exact and not wanted.endswith("SNAPSHOT") else None
    return Dependency(name, wanted, pin, runtime, origin, alias)


def _origin(group: str, own_group: str, repositories: list[str]) -> Origin:
    is_own = group.split(".")[:2] == own_group.split(".")[:2]
    return Origin.UNSURE if is_own else origin_among(repositories)


def read_pom(files: Files, path: str) -> Manifest:
    poms = list(_with_parents(files, path))
    values = {e.tag: e.text or "" for pom in reversed(poms) for e in pom.findall("properties/*")}
    for key in ("groupId", "version"):
        values[f"project.parent.{key}"] = inherited = poms[0].findtext(f"parent/{key}") or ""
        values[f"project.{key}"] = poms[0].findtext(key) or inherited

    def field(element: Element, tag: str) -> str:
        return expand(element.findtext(tag) or "", values, r"\$\{([^}]*)\}")

    managed: dict[str, str] = {}
    for pom in reversed(poms):
        for each in (*pom.findall("parent"), *pom.findall("dependencyManagement/*/dependency")):
            group, artifact = field(each, "groupId"), field(each, "artifactId")
            is_boot = group == _BOOT and artifact.endswith(("-parent", "-dependencies"))
            managed[group if is_boot else f"{group}:{artifact}"] = field(each, "version")
    own_group = values["project.groupId"]
    repositories = [field(each, "url") for pom in poms for each in pom.findall("repositories/*")]
    dependencies = []
    for each in poms[0].findall("dependencies/dependency"):
        group, artifact = field(each, "groupId"), field(each, "artifactId")
        name = f"{group}:{artifact}"
        wanted = field(each, "version") or managed.get(name) or managed.get(group, "")
        runtime = field(each, "scope") in ("", "compile", "runtime")
        origin = _origin(group, own_group, repositories)
        dependencies.append(_dependency(name, wanted, runtime, origin, artifact))
    name = f"{own_group}:{field(poms[0], 'artifactId')}"
    return Manifest(path, "maven", tuple(dependencies), name)


def _with_parents(files: Files, path: str) -> Iterator[Element]:
    """A pom, and those of its parents that are in the repository."""
    pom = files.parsed(path, formats.read_xml)
    for _ in range(_MAX_PARENTS):
        yield pom
        wanted = pom.findtext("parent/artifactId")
        path = join(folder_of(path), pom.findtext("parent/relativePath", "..").strip())
        path = path if path.endswith(".xml") else join(path, "pom.xml")
        if not wanted or path not in files.tree.entries:
            return
        pom = files.parsed(path, formats.read_xml)
        if pom.findtext("artifactId") != wanted:
            return


def read_gradle(files: Files, path: str) -> Manifest:
    text = re.sub(
        r"(?m)^[ \t]*//.*|^[ \t]*/\*(?s:.*?)(?:\*/|\Z)", "", formats.read_text(files, path)
    )
    scripts = "\n".join(files.text(each) for each in reversed(list(files.upwards(path, *_SCRIPTS))))
    values = dict(
        re.findall(r"""(?m)\b(\w+)["'\]]*[ \t]*=[ \t]*["']?([\w.-]+)["']?[ \t]*$""", scripts)
    )
    catalog_path = next(files.upwards(path, "gradle/libs.versions.toml"), None)
    catalog = files.parsed(catalog_path, _read_catalog) if catalog_path else {}
    plugin = re.search(rf"""{_BOOT}["')]+\s+version[ ("']+([^"')\s]+)""", scripts)
    boot = plugin[1] if plugin else "".join(catalog.get(_BOOT, ()))
    repositories = re.findall(
        r"""(?:maven\s*\{[^{}]*?url|maven\()[\s=(uri]*["']([^"']+)""", scripts
    )
    dependencies = []
    for configuration, argument in _DECLARATION.findall(text):
        for coordinates, alias in _coordinates(argument, catalog):
            group, artifact, version, *_ = [*coordinates.split(":"), "", ""]
            version = version or (boot if group == _BOOT else "")
            wanted = expand(version, values, r"\$\{?(?:\w+\.)*(\w+)\}?")
            runtime = bool(_RUNTIME.fullmatch(configuration))
            origin = _origin(group, values.get("group", ""), repositories)
            name = f"{group}:{artifact}"
            dependencies.append(_dependency(name, wanted, runtime, origin, alias or artifact))
    return Manifest(path, "maven", tuple(dependencies), is_published="maven-publish" in text)


def _coordinates(argument: str, catalog: Mapping[str, list[str]]) -> list[tuple[str, str]]:
    """Each "group:artifact:version" that a declaration names, with its alias in the catalog."""
    if alias := re.match(r"libs\.([\w.]+)", argument):
        return [(each, alias[0]) for each in catalog.get(alias[1], ())]
    if plain := re.match(r"""["']([\w.-]+:[\w.-]+(?::[^"'@]*)?)""", argument):
        return [(plain[1], "")]
    named = dict(re.findall(r"""\b(group|name|version)\s*[:=]\s*["']([^"']*)""", argument))
    if "group" in named and "name" in named:
        return [(f"{named['group']}:{named['name']}:{named.get('version', '')}", "")]
    return []


def _read_catalog(files: Files, path: str) -> dict[str, list[str]]:
    """The coordinates behind each accessor, and under each plugin's id its version."""
    document = formats.read_toml(files, path)

    def version(entry: dict[str, Any]) -> str:
        value = entry.get("version", "")
        if isinstance(value, dict) and "ref" in value:
            value = dig(document, "versions", value["ref"])
        return value if isinstance(value, str) else value.get("strictly", value.get("require", ""))

    def accessor(alias: str) -> str:
        return re.sub("[-_]", ".", alias)

    found = {}
    for alias, entry in dig(document, "libraries").items():
        if isinstance(entry, dict):
            if not entry.get("module") and not entry.keys() >= {"group", "name"}:
                raise UnreadableError(path, formats.MISSHAPEN)
            module = entry.get("module") or f"{entry['group']}:{entry['name']}"
            entry = f"{module}:{version(entry)}"
        found[accessor(alias)] = [entry]
    for alias, members in dig(document, "bundles").items():
        if any(accessor(each) not in found for each in members):
            raise UnreadableError(path, formats.MISSHAPEN)
        found[f"bundles.{accessor(alias)}"] = [found[accessor(each)][0] for each in members]
    plugins = (entry for entry in dig(document, "plugins").values() if isinstance(entry, dict))
    return found | {entry["id"]: [version(entry)] for entry in plugins}


def read_gradle_lock(files: Files, path: str) -> Lock:
    releases, for_runtime = [], []
    for number, line in enumerate(formats.read_text(files, path).split("\n"), 1):
        if entry := re.fullmatch(r"([^:#]+:[^:]+):([^=]+)=(.*)", line.strip()):
            releases.append(Release("maven", entry[1], entry[2]))
            if re.search(r"(?:^|,)(?!test)\w*[rR]untimeClasspath", entry[3]):
                for_runtime.append(releases[-1])
        elif line.strip() and not line.startswith(("#", "empty=")):
            raise UnreadableError(path, f"line {number} is not an entry of a lockfile")
    preferred, any_use = Lock.flat(for_runtime).resolve, Lock.flat(releases).resolve
    return Lock(releases, lambda request: preferred(request) or any_use(request))
