"""Cargo.toml and Cargo.lock."""

import re
from collections.abc import Sequence
from typing import Any

from trueup.facts.files import Files, folder_of
from trueup.facts.packages import formats
from trueup.facts.packages.formats import dig, registry_origin
from trueup.facts.packages.model import Dependency, Lock, LockQuery, Manifest
from trueup.model.advisories import Origin, Release
from trueup.repo.tree import join

_SECTIONS = {"dependencies": True, "dev-dependencies": False, "build-dependencies": False}
_ORIGINS = {"path": Origin.LOCAL, "git": Origin.PRIVATE, "registry": Origin.PRIVATE}
_DEFAULT_INDEX = "registry+https://github.com/rust-lang/"


def read_manifest(files: Files, path: str) -> Manifest:
    document = files.parsed(path, formats.read_toml)
    dependencies = [
        _dependency(files, path, key, entry, runtime)
        for holder in (document, *dig(document, "target").values())
        for section, runtime in _SECTIONS.items()
        for key, entry in dig(holder, section).items()
    ]
    package = dig(document, "package")
    has_main = join(folder_of(path), "src/main.rs") in files.tree.entries
    return Manifest(
        path,
        "cargo",
        tuple(dependencies),
        name=package.get("name", ""),
        is_published=package.get("publish") is not False and "categories" in package,
        is_private=package.get("publish") is False,
        has_command=has_main or "bin" in document,
    )


def _dependency(files: Files, path: str, key: str, entry: Any, runtime: bool) -> Dependency:
    details = _details(entry)
    features = list(details.get("features", ()))
    if details.get("workspace"):
        roots = (
            files.parsed(each, formats.read_toml) for each in files.upwards(path, "Cargo.toml")
        )
        entries = (dig(root, "workspace", "dependencies", key) for root in roots)
        if shared := next(filter(None, entries), None):
            details = _details(shared)
            features += details.get("features", ())
    wanted = details.get("version", "")
    exact = re.fullmatch(r"=\s*(\d+\.\d+\.\d+\S*)", wanted)
    origin = max((_ORIGINS[each] for each in details if each in _ORIGINS), default=Origin.PUBLIC)
    name, pin = details.get("package", key), exact[1] if exact else None
    return Dependency(name, wanted, pin, runtime, origin, key, tuple(features))


def _details(entry: Any) -> dict[str, Any]:
    return {"version": entry} if isinstance(entry, str) else {**entry}


def read_lock(files: Files, path: str) -> Lock:
    entries = formats.read_toml(files, path).get("package", ())
    releases = [
        Release("cargo", e["name"], e["version"], _origin(e.get("source"))) for e in entries
    ]
    # Where several versions are locked, a member's list says "name version".
    members = {
        entry["name"]: {tuple(each.split()[:2]) for each in entry.get("dependencies", ())}
        for entry in entries
        if "source" not in entry
    }
    by_name = Lock.flat(releases, frozenset(members)).resolve

    def resolve(request: LockQuery) -> Sequence[Release]:
        found, used = by_name(request), members.get(request.owner, ())
        return [each for each in found if (each.name, each.version) in used] or found

    return Lock(releases, resolve)


def _origin(source: str | None) -> Origin:
    if source is None:
        return Origin.LOCAL
    if source.startswith("git+"):
        return Origin.PRIVATE
    return Origin.PUBLIC if source.startswith(_DEFAULT_INDEX) else registry_origin(source)
