"""package.json, and the lockfiles of npm, pnpm, yarn and bun."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from trueup.facts.files import Files
from trueup.facts.packages import formats
from trueup.facts.packages.formats import dig, registry_origin
from trueup.facts.packages.model import Dependency, Lock, LockQuery, Manifest
from trueup.model import UnreadableError
from trueup.model.advisories import Origin, Release
from trueup.repo.tree import ancestors

_SECTIONS = {"dependencies": True, "optionalDependencies": True, "devDependencies": False}
_VERSION = re.compile(r"[=v]?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)")
_LOCAL = ("workspace:", "link:", "file:", "portal:", "./", "../")
# A folder of the workspace, and the name under which a package is installed there.
_Installed = Mapping[tuple[str, str], Release]


def read_manifest(files: Files, path: str) -> Manifest:
    document = files.parsed(path, formats.read_json)
    registries = _registries(files, path)
    overridden = set(_overridden(files, path))
    dependencies = []
    for section, runtime in _SECTIONS.items():
        for key, written in dig(document, section).items():
            wanted = written.strip()
            if wanted.startswith("catalog:"):
                wanted = _from_catalog(files, path, key, wanted.removeprefix("catalog:"))
            name, bare = _split(wanted[4:]) if wanted.startswith("npm:") else (key, wanted)
            scope = name.partition("/")[0] if name.startswith("@") else ""
            origin = max(_origin_of_range(bare), registries.get(scope, registries[""]))
            pin = (
                exact[1] if (exact := _VERSION.fullmatch(bare)) and key not in overridden else None
            )
            dependencies.append(Dependency(name, wanted, pin, runtime, origin, alias=key))
    offers_code = any(key in document for key in ("bin", "exports", "types", "files"))
    # A library that is published from a build folder is private at the root, but has peers.
    is_private = bool(document.get("private")) and (
        "/" in path or "peerDependencies" not in document
    )
    return Manifest(
        path,
        "npm",
        tuple(dependencies),
        name=str(document.get("name") or ""),
        is_published=offers_code and not is_private,
        is_private=is_private,
        has_command="bin" in document or "vscode" in dig(document, "engines"),
        has_start_script="start" in dig(document, "scripts") and "bin" not in document,
    )


def _overridden(files: Files, path: str) -> Iterator[str]:
    """Packages whose version the workspace forces, so that only the lockfile tells it."""
    for other in files.upwards(path, "package.json", "pnpm-workspace.yaml"):
        if any(word in files.text(other) for word in ('"resolutions"', "overrides")):
            document = files.parsed(other, _read_workspace)
            for keys in (["resolutions"], ["overrides"], ["pnpm", "overrides"]):
                forced = dig(document, *keys)
                # An object holds overrides for its own dependencies, and `$name` repeats the pin.
                names = (k for k in forced if isinstance(forced[k], str) and "$" not in forced[k])
                yield from (_split(name.removeprefix("**/"))[0] for name in names)


def _from_catalog(files: Files, path: str, name: str, catalog: str) -> str:
    keys = ("catalog",) if catalog in ("", "default") else ("catalogs", catalog)
    for other in files.upwards(path, "pnpm-workspace.yaml", ".yarnrc.yml", "package.json"):
        if "catalog" in files.text(other):
            document = files.parsed(other, _read_workspace)
            for holder in (document, document.get("workspaces")):
                if isinstance(holder, dict) and (wanted := dig(holder, *keys, name)):
                    return str(wanted)
    return ""


def _read_workspace(files: Files, path: str) -> dict[str, Any]:
    return (formats.read_json if path.endswith(".json") else formats.read_yaml)(files, path)


def _registries(files: Files, path: str) -> dict[str, Origin]:
    """The origin of each scope that has a registry of its own, and under "" that of the rest."""
    found = {"": Origin.PUBLIC}
    setting = r"""(?m)^[ \t]*["']?(?:(@[\w.-]+):)?registry["']?[ =]+["']?([^\s"']+)"""
    for other in reversed(list(files.upwards(path, ".npmrc", ".yarnrc", ".yarnrc.yml"))):
        pairs = re.findall(setting, files.text(other))
        if other.endswith(".yml") and "npmRegistryServer" in files.text(other):
            document = files.parsed(other, formats.read_yaml)
            scopes = {f"@{scope}": entry for scope, entry in dig(document, "npmScopes").items()}
            tables = {"": document, **scopes}
            pairs = [(scope, each.get("npmRegistryServer")) for scope, each in tables.items()]
        for scope, url in pairs:
            origin = registry_origin(url)
            found[scope] = Origin.PRIVATE if scope and origin else origin
    return found


def _origin_of_range(wanted: str) -> Origin:
    if wanted.startswith(_LOCAL):
        return Origin.LOCAL
    return Origin.PRIVATE if re.search(r"[:/]", wanted) else Origin.PUBLIC


def _split(descriptor: str) -> tuple[str, str]:
    """`@scope/name@range` as the name and the range."""
    name, _, rest = descriptor[1:].partition("@")
    return descriptor[:1] + name, rest


def _release(name: str, version: str, url: str | None = None) -> Release:
    if version.startswith("npm:"):
        name, version = _split(version[4:])
    if version.startswith(_LOCAL) or (url or "").startswith(_LOCAL):
        return Release("npm", name, version, Origin.LOCAL)
    is_from_registry = not url or (url.startswith("http") and re.search(r"\.tgz|/-/|/$", url))
    is_release = _VERSION.fullmatch(version) and is_from_registry
    return Release("npm", name, version, registry_origin(url) if is_release else Origin.PRIVATE)


def _tree_lock(releases: Sequence[Release], installed: _Installed, members: set[str]) -> Lock:
    def resolve(request: LockQuery) -> Sequence[Release]:
        name = request.dependency.alias or ""
        if request.folder and request.folder not in members:
            return []
        folders = (request.folder, *ancestors(request.folder))
        return [installed[each, name] for each in folders if (each, name) in installed][:1]

    return Lock(releases, resolve)


def read_npm_lock(files: Files, path: str) -> Lock:
    document = formats.read_json(files, path)
    entries = document.get("packages") or dict(_flattened(document, ""))
    installed = {}
    for place, entry in entries.items():
        folder, is_installed, key = place.rpartition("node_modules/")
        if is_installed:
            version = "link:" if entry.get("link") else entry.get("version", "")
            release = _release(entry.get("name", key), version, entry.get("resolved") or None)
            installed[folder.rstrip("/"), key] = release
    return _tree_lock(list(installed.values()), installed, set(entries))


def _flattened(entry: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """The nested entries of the first lockfile version, under the keys of the later ones."""
    for name, child in dig(entry, "dependencies").items():
        yield f"{prefix}node_modules/{name}", child
        yield from _flattened(child, f"{prefix}node_modules/{name}/")


def read_pnpm_lock(files: Files, path: str) -> Lock:
    documents = formats.read_outline(files, path)
    if "lockfileVersion" not in documents[-1]:
        raise UnreadableError(path, "it has no `lockfileVersion`")
    is_old = documents[-1]["lockfileVersion"].startswith(("3", "4", "5"))
    releases = {}
    for key, entry in (pair for each in documents for pair in dig(each, "packages").items()):
        name, version = _pnpm_key(key, is_old)
        resolution = str(entry.get("resolution", ""))
        url = re.search(r"""(?:tarball|repo)'?: '?([^\s,'}]+)""", resolution)
        source = "file:" if "directory" in resolution else url[1] if url else None
        release = _release(entry.get("name", name), entry.get("version", version), source)
        releases[name, version] = release
    importers = documents[-1].get("importers") or {".": documents[-1]}
    installed = {}
    for folder, importer in importers.items():
        for key, entry in (pair for each in _SECTIONS for pair in dig(importer, each).items()):
            written = (entry if isinstance(entry, str) else entry["version"]).partition("(")[0]
            plain = key, written.partition("_")[0]
            found = releases.get(plain) or releases.get(_pnpm_key(written, is_old))
            installed["" if folder == "." else folder, key] = found or _release(*plain)
    return _tree_lock(list(releases.values()), installed, set(importers))


def _pnpm_key(key: str, is_old: bool) -> tuple[str, str]:
    """`/name/1.0.0_peer` before version 6, and `name@1.0.0(peer)` from then on."""
    key = key.removeprefix("/").partition("(")[0]
    if not is_old:
        return _split(key)
    name, _, version = key.rpartition("/")
    return name, version.partition("_")[0]


def read_yarn_lock(files: Files, path: str) -> Lock:
    by_descriptor: dict[tuple[str, str], Release] = {}
    for key, entry in formats.read_outline(files, path)[0].items():
        if key == "__metadata":
            continue
        descriptors = [_split(each.strip(" \"'")) for each in key.split(",")]
        name, wanted = descriptors[0]
        url = entry.get("resolved")
        if resolution := entry.get("resolution"):
            name, source = _split(resolution)
            url = None if source.startswith(("npm:", "patch:")) else source
        elif wanted.startswith("npm:"):
            name = _split(wanted[4:])[0]
        url = wanted if wanted.startswith(_LOCAL) else url
        by_descriptor |= dict.fromkeys(descriptors, _release(name, entry["version"], url))
    releases = list(dict.fromkeys(by_descriptor.values()))
    by_name = Lock.flat(releases).resolve

    def resolve(request: LockQuery) -> Sequence[Release]:
        name, wanted = request.dependency.alias or "", request.dependency.wanted
        if found := by_descriptor.get((name, wanted)) or by_descriptor.get((name, f"npm:{wanted}")):
            return [found]
        # `resolutions` can replace the range that the manifest asks for.
        return only if len(only := by_name(request)) == 1 else []

    return Lock(releases, resolve)


def read_bun_lock(files: Files, path: str) -> Lock:
    if path.endswith(".lockb"):
        raise UnreadableError(path, "it is binary; `bun install --save-text-lockfile` converts it")
    document = formats.read_json(files, path, comments=True)
    by_key = {}
    for key, entry in dig(document, "packages").items():
        if not (isinstance(entry, list) and entry and isinstance(entry[0], str)):
            raise UnreadableError(path, formats.MISSHAPEN)
        descriptor, *rest = entry
        url = rest[0] if rest and isinstance(rest[0], str) else None
        by_key[key] = _release(*_split(descriptor), url)
    installed = {}
    for folder, workspace in dig(document, "workspaces").items():
        for name in (name for section in _SECTIONS for name in dig(workspace, section)):
            if found := by_key.get(f"{workspace.get('name')}/{name}") or by_key.get(name):
                installed[folder, name] = found
    return _tree_lock(list(by_key.values()), installed, set(dig(document, "workspaces")))
