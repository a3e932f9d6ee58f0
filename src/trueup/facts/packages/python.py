"""The manifests of Python, pylock.toml, and the lockfiles of Poetry, uv, PDM and Pipenv."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from trueup.facts.files import Files, folder_of, name_of
from trueup.facts.packages import formats
from trueup.facts.packages.formats import dig, origin_among, registry_origin
from trueup.facts.packages.model import Dependency, Lock, Manifest
from trueup.model import UnreadableError
from trueup.model.advisories import Origin, Release
from trueup.repo.tree import join

_FOR_DEVELOPMENT = re.compile(
    r"(?i)dev(?!ice)|(?<!la)test|lint|docs?\b|typing|local|build|bench|(?<![a-z])ci\b"
)
_INDEX = re.compile(r"(?m)^[ \t]*(?:-i|--index-url|--extra-index-url|-f|--find-links)[ =]+(\S+)")
_INCLUDE = re.compile(r"(?m)^[ \t]*(-r|-c|--requirement|--constraint)[ =]*(\S+)")
_COMPILED_FROM_INPUT = re.compile(r"-r |\.toml\)|setup\.(?:py|cfg)\)")


def _dependency(name: str, wanted: str, runtime: bool, extras: Iterable[str] = ()) -> Dependency:
    wanted = wanted.strip()
    exact = re.fullmatch(r"(?:===?\s*)?(\d[\w.!+-]*)", wanted)
    origin = Origin.PRIVATE if wanted.startswith("@") else Origin.PUBLIC
    pin = exact[1] if exact else None
    return Dependency(canonicalize_name(name), wanted, pin, runtime, origin, features=tuple(extras))


def _requirements(path: str, lines: Iterable[Any], runtime: bool) -> Iterator[Dependency]:
    if isinstance(lines, str):
        raise UnreadableError(path, "its dependencies are not a list")
    for line in lines:
        if isinstance(line, str) and (found := _requirement(line, runtime)):
            yield found


def _requirement(line: str, runtime: bool) -> Dependency | None:
    try:
        parsed = Requirement(line.partition(" #")[0].strip())
    except InvalidRequirement:
        return None
    # A clause that confines the version comes first: `~=4.2,!=4.2.1`.
    clauses = sorted(map(str, parsed.specifier), key=lambda each: (each[0] not in "=~", each))
    wanted = f"@ {parsed.url}" if parsed.url else ",".join(clauses)
    return _dependency(parsed.name, wanted, runtime, sorted(parsed.extras))


def _from_table(entries: dict[str, Any], runtime: bool) -> Iterator[Dependency]:
    """Dependencies as Poetry and Pipenv write them."""
    for name, entry in entries.items():
        entry = entry[0] if isinstance(entry, list) else entry
        details = entry if isinstance(entry, dict) else {"version": entry}
        needed = runtime and not details.get("optional")
        found = _dependency(name, details.get("version", ""), needed, details.get("extras", ()))
        if name != "python":
            yield replace(found, origin=_origin_of(details))


def _origin_of(source: dict[str, Any]) -> Origin:
    if source.keys() & {"path", "workspace", "editable", "virtual", "directory"}:
        return Origin.LOCAL
    if source.keys() & {"git", "url", "file"}:
        return Origin.PRIVATE
    index = source.get("source") or source.get("index") or "pypi"
    return registry_origin(source.get("registry")) if index.lower() == "pypi" else Origin.UNSURE


def _with_indexes(
    found: Iterable[Dependency], urls: Iterable[str | None]
) -> tuple[Dependency, ...]:
    floor = origin_among(urls)
    return tuple(replace(each, origin=max(each.origin, floor)) for each in found)


def read_pyproject(files: Files, path: str) -> Manifest:
    document = files.parsed(path, formats.read_toml)
    project = dig(document, "project")
    poetry, uv = dig(document, "tool", "poetry"), dig(document, "tool", "uv")
    groups = [
        *dig(project, "optional-dependencies").values(),
        *dig(document, "dependency-groups").values(),
        *dig(document, "tool", "pdm", "dev-dependencies").values(),
        uv.get("dev-dependencies", ()),
    ]
    found = [
        *_requirements(path, project.get("dependencies", ()), True),
        *_from_table(dig(poetry, "dependencies"), True),
        *_from_table(dig(poetry, "dev-dependencies"), False),
    ]
    for group in groups:
        found += _requirements(path, group, False)
    for name, group in dig(poetry, "group").items():
        found += _from_table(dig(group, "dependencies"), name == "main")
    sources: dict[str, Origin] = {
        canonicalize_name(name): _origin_of(source[0] if isinstance(source, list) else source)
        for name, source in dig(uv, "sources").items()
    }
    found = [replace(each, origin=sources.get(each.name, each.origin)) for each in found]
    indexes = [
        *uv.get("index", ()),
        *poetry.get("source", ()),
        *dig(document, "tool", "pdm", "source"),
    ]
    urls = [
        *(
            i.get("url")
            for i in indexes
            if not i.get("explicit") and i.get("priority") != "explicit"
        ),
        *(uv.get("index-url"), *uv.get("extra-index-url", ())),
    ]
    metadata = {**poetry, **project}
    return Manifest(
        path,
        "pypi",
        _with_indexes(found, urls),
        name=canonicalize_name(metadata.get("name", "")),
        is_published="build-system" in document
        and bool(metadata.keys() & {"classifiers", "urls", "keywords"}),
        is_private=uv.get("package") is False or poetry.get("package-mode") is False,
        has_command=bool(metadata.get("scripts")),
    )


def read_requirements(files: Files, path: str) -> Manifest:
    text = formats.read_text(files, path)
    runtime = not _FOR_DEVELOPMENT.search(name_of(path))
    # A compiled file says in `# via` comments which of its lines the project asked for.
    is_compiled = bool(re.search(r"#\s+via\b", text) and _COMPILED_FROM_INPUT.search(text))
    inputs = files.text(path.removesuffix(".txt") + ".in") if path.endswith(".txt") else ""
    asked = {each.name for each in _requirements(path, re.split(r"#.*|\n", inputs), True)}
    found = []
    for entry in re.finditer(r"(?m)^[ \t]*([^\s#-](?:.*\\\n)*.*)((?:\n[ \t]+#.*)*)", text):
        line = re.split(r"\s#|\s--?\w", " ".join(entry[1].replace("\\\n", " ").split()))[0].strip()
        if each := _requirement(line, runtime):
            is_named = each.name in asked or _COMPILED_FROM_INPUT.search(entry[0])
            found.append(replace(each, indirect=(is_compiled or bool(asked)) and not is_named))
        elif not re.search(r"[/\\$]|^\.", line):
            number = text.count("\n", 0, entry.start()) + 1
            raise UnreadableError(path, f"line {number} is not a requirement")
    named = {join(folder_of(path), other): flag for flag, other in _INCLUDE.findall(text)}
    indexes = _INDEX.findall("\n".join([text, *map(files.text, named)]))
    required = (other for other, flag in named.items() if flag in ("-r", "--requirement"))
    includes = tuple(required) if runtime else ()
    return Manifest(path, "pypi", _with_indexes(found, indexes), includes=includes)


def read_pipfile(files: Files, path: str) -> Manifest:
    document = formats.read_toml(files, path)
    found = [
        *_from_table(dig(document, "packages"), True),
        *_from_table(dig(document, "dev-packages"), False),
    ]
    urls = [source.get("url") for source in document.get("source", ())]
    return Manifest(path, "pypi", _with_indexes(found, urls))


def read_setup(files: Files, path: str) -> Manifest:
    """setup.py and setup.cfg, as far as they list their requirements literally."""
    text = formats.read_text(files, path)
    if path.endswith(".py"):
        code = re.sub(r"(?m)^[ \t]*#.*", "", text)
        listed = re.search(
            r"""(?i)install_requires\s*=\s*\[((?>"[^"]*"|'[^']*'|[^\]"'])*+)\]""", code
        )
        lines = [
            a or b for a, b in re.findall(r""""([^"]*)"|'([^']*)'""", listed[1] if listed else "")
        ]
    else:
        listed = re.search(r"(?m)^install_requires\s*=(.*(?:\n[ \t].*)*)", text)
        lines = listed[1].split("\n") if listed else []
    return Manifest(
        path,
        "pypi",
        tuple(_requirements(path, lines, True)),
        is_published="classifiers" in text,
        has_command=bool(re.search(r"(?m)^[^#\n]*console_scripts", text)),
    )


def _release(name: str, version: str, origin: Origin) -> Release:
    return Release("pypi", canonicalize_name(name), version, origin)


def _workspace_lock(releases: list[Release]) -> Lock:
    members = frozenset(each.name for each in releases if each.origin is Origin.LOCAL)
    return Lock.flat(releases, members)


def read_toml_lock(files: Files, path: str) -> Lock:
    releases = []
    for entry in formats.read_toml(files, path).get("package", ()):
        source = entry.get("source") or entry
        by_type = {"legacy": registry_origin(source.get("url")), "directory": Origin.LOCAL}
        origin = (
            by_type.get(source["type"], Origin.PRIVATE) if "type" in source else _origin_of(source)
        )
        releases.append(_release(entry["name"], entry.get("version", ""), origin))
    return _workspace_lock(releases)


def read_pylock(files: Files, path: str) -> Lock:
    document = formats.read_toml(files, path)
    if str(document.get("lock-version")).partition(".")[0] != "1":
        raise UnreadableError(path, "its `lock-version` is not 1.x")
    releases = [
        _release(each["name"], each.get("version", ""), _locked_from(each))
        for each in document.get("packages", ())
    ]
    return _workspace_lock(releases)


def _locked_from(package: dict[str, Any]) -> Origin:
    if "directory" in package:
        return Origin.LOCAL
    if package.keys() & {"vcs", "archive"}:
        return Origin.PRIVATE
    # pip names no index, so the address of a file has to tell.
    downloads = [package.get("sdist", {}), *package.get("wheels", ())]
    urls = [package.get("index"), *(each.get("url") for each in downloads)]
    return next(map(registry_origin, filter(None, urls)), Origin.UNSURE)


def read_pipfile_lock(files: Files, path: str) -> Lock:
    releases = [
        _release(name, entry.get("version", "").lstrip("="), _origin_of(entry))
        for section, entries in formats.read_json(files, path).items()
        if section != "_meta"
        for name, entry in entries.items()
    ]
    return Lock.flat(releases)
