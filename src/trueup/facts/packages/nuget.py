"""MSBuild projects with their shared props, packages.config and packages.lock.json."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from trueup.facts.files import Files, name_of
from trueup.facts.packages import formats
from trueup.facts.packages.formats import dig, expand, origin_among
from trueup.facts.packages.model import Dependency, Lock, Manifest
from trueup.model import Span, UnreadableError
from trueup.model.advisories import Origin, Release

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_SHARED = ("Directory.Build.props", "Directory.Packages.props")


def _project_files(files: Files, path: str) -> list[str]:
    """A project and the props that apply to it. Of two settings, the later file's wins."""
    return [*reversed(list(files.upwards(path, *_SHARED))), path]


def properties(files: Files, path: str) -> dict[str, str]:
    """A project's properties, by their names in lower case. Conditions are not evaluated."""
    roots = [files.parsed(each, formats.read_xml) for each in _project_files(files, path)]
    written = {e.tag: e.text or "" for root in roots for e in root.findall(".//PropertyGroup/*")}
    return {name.lower(): expand(text, written, r"\$\((\w+)\)") for name, text in written.items()}


def locate(files: Files, path: str, pattern: str) -> Span:
    """The match in the file whose setting wins, or else the project's start."""
    spans = (files.find(each, pattern) for each in reversed(_project_files(files, path)))
    return next(filter(None, spans), Span(path))


def read_project(files: Files, path: str) -> Manifest:
    roots = [files.parsed(each, formats.read_xml) for each in _project_files(files, path)]
    values = properties(files, path)
    central = {
        _field(each, "Include").lower(): _field(each, "Version")
        for root in roots
        for each in root.iter("PackageVersion")
    }
    origin = _feed_origin(files, path)
    dependencies = []
    for each in (each for root in roots for each in root.iter("PackageReference")):
        if name := _field(each, "Include"):
            written = _field(each, "VersionOverride") or _field(each, "Version")
            written = (written or central.get(name.lower(), "")).lower()
            wanted = expand(written, values, r"\$\((\w+)\)")
            runtime = _field(each, "PrivateAssets").lower() != "all"
            dependencies.append(Dependency(name, wanted, _pin(wanted), runtime, origin))
    # An SDK or a shared framework is a dependency that comes with the runtime.
    platforms = [_field(each, "Include") for each in roots[-1].iter("FrameworkReference")]
    platforms.append(roots[-1].get("Sdk", "").partition("/")[0])
    dependencies += [Dependency(name, origin=Origin.LOCAL) for name in platforms if name]
    return Manifest(
        path,
        "nuget",
        tuple(dependencies),
        name=name_of(path).rpartition(".")[0],
        is_published="packageid" in values,
        has_command=values.get("outputtype", "").lower().endswith("exe"),
    )


def _field(element: Element, name: str) -> str:
    attributes = {key.lower(): value for key, value in element.attrib.items()}
    return (attributes.get(name.lower()) or element.findtext(name) or "").strip()


def _pin(wanted: str) -> str | None:
    """NuGet takes the lowest version that fits, so a plain one is as good as a pin."""
    exact = re.fullmatch(r"(\d[\w.+-]*)|\[(\d[\w.+-]*)\]", wanted)
    return exact[1] or exact[2] if exact else None


def _feed_origin(files: Files, path: str) -> Origin:
    configs = files.upwards(path, "nuget.config", "NuGet.config", "NuGet.Config")
    roots = (files.parsed(each, formats.read_xml) for each in configs)
    feeds = (feed.get("value") for root in roots for feed in root.findall("packageSources/add"))
    return origin_among(feeds)


def read_packages_config(files: Files, path: str) -> Manifest:
    origin = _feed_origin(files, path)
    dependencies = []
    for each in formats.read_xml(files, path).iter("package"):
        if "id" not in each.attrib:
            raise UnreadableError(path, formats.MISSHAPEN)
        wanted, runtime = each.get("version", ""), each.get("developmentDependency") != "true"
        dependencies.append(Dependency(each.attrib["id"], wanted, _pin(wanted), runtime, origin))
    return Manifest(path, "nuget", tuple(dependencies))


def read_lock(files: Files, path: str) -> Lock:
    origin = _feed_origin(files, path)
    releases = [
        Release("nuget", name, entry["resolved"], origin)
        for framework in dig(formats.read_json(files, path), "dependencies").values()
        for name, entry in framework.items()
        if entry.get("type") != "Project"
    ]
    return Lock.flat(list(dict.fromkeys(releases)))
