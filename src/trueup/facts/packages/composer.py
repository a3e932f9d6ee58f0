"""composer.json and composer.lock."""

import re
from typing import Any

from trueup.facts.files import Files
from trueup.facts.packages import formats
from trueup.facts.packages.formats import dig, registry_origin
from trueup.facts.packages.model import Dependency, Lock, Manifest
from trueup.model.advisories import Origin, Release


def read_manifest(files: Files, path: str) -> Manifest:
    document = formats.read_json(files, path)
    origin = Origin.UNSURE if document.get("repositories") else Origin.PUBLIC
    dependencies = [
        Dependency(name.lower(), wanted, _pin(wanted), runtime, origin)
        for section, runtime in (("require", True), ("require-dev", False))
        for name, wanted in dig(document, section).items()
        # A name without a vendor is PHP itself or one of its extensions.
        if "/" in name
    ]
    return Manifest(
        path,
        "composer",
        tuple(dependencies),
        name=document.get("name", ""),
        is_published=document.get("type") in ("library", "symfony-bundle", "composer-plugin"),
        has_command="bin" in document,
    )


def _pin(wanted: str) -> str | None:
    exact = re.fullmatch(r"=*v?(\d+(?:\.\d+)+(?:-\w[\w.]*)?)", wanted.strip())
    return exact[1] if exact else None


def read_lock(files: Files, path: str) -> Lock:
    document = formats.read_json(files, path)
    entries = [*document.get("packages", ()), *(document.get("packages-dev") or ())]
    return Lock.flat(
        [
            Release("composer", e["name"].lower(), e["version"].lstrip("v"), _origin(e))
            for e in entries
        ]
    )


def _origin(entry: dict[str, Any]) -> Origin:
    if dig(entry, "dist", "type") == "path":
        return Origin.LOCAL
    if entry["version"].startswith("dev-") or entry["version"].endswith("-dev"):
        return Origin.PRIVATE
    url = entry.get("notification-url")
    return registry_origin(url) if url else Origin.UNSURE
