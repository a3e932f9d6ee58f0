"""The versions of runtimes and frameworks that a project ships with."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.tables import table
from trueup.facts.file_kinds import Role
from trueup.facts.files import name_of
from trueup.facts.packages import nuget
from trueup.facts.packages.index import PackageUse
from trueup.model import Span
from trueup.model.advisories import Origin
from trueup.text.word_lists import matches_any_glob

_FROM = re.compile(r"(?im)^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*(\S+)(?:[ \t]+AS[ \t]+(\S+))?")
_ARGUMENT = re.compile(r"""(?im)^[ \t]*ARG[ \t]+(\w+)=["']?([^\s"']+)""")
DOCKERFILES = "Dockerfile* Containerfile* *.Dockerfile *.Containerfile"
_NOT_FOR_SHIPPING = re.compile(
    r"(?i)(?:^|/)\.(?:devcontainer|gitpod|cursor|clusterfuzzlite)"
    r"|(?<![a-z])(?:tests?|e2e|playwright|cypress|devcontainer|dockerignore)(?![a-z])[^/]*$"
)
# By the file's path, which is the first line here, or by its opening comment.
_FOR_DEVELOPMENT = re.compile(
    r"(?i)\A.*(?:\.dev|(?<![a-z])(?:dev|local)(?![a-z]))|\n#.*\bdev\w* (?:\w+ )?only\b"
)


def is_for_shipping(path: str) -> bool:
    return not _NOT_FOR_SHIPPING.search(path)


class Pin(NamedTuple):
    product: str
    # As much of the version as is certain.
    version: str
    span: Span


def leading_numbers(version: str) -> tuple[int, ...]:
    leading = re.match(r"\d{1,9}(?:\.\d{1,9})*", version)
    return tuple(map(int, leading[0].split("."))) if leading else ()


def framework_pins(codebase: Codebase, uses: Iterable[PackageUse]) -> Iterator[Pin]:
    seen = set()
    for use in uses:
        for product, entry in table("deployment")["products"].items():
            names = entry.get(use.manifest.ecosystem, "")
            if use.origin > Origin.UNSURE or not matches_any_glob(use.dependency.name, names):
                continue
            for version in [each.version for each in use.releases] or [_confined(use)]:
                # Nought is what a project's own development builds are called.
                if (
                    leading_numbers(version)[:1] > (0,)
                    and (use.manifest.path, product, version) not in seen
                ):
                    seen.add((use.manifest.path, product, version))
                    yield Pin(product, version, codebase.index.locate(use.manifest, use.dependency))


def _confined(use: PackageUse) -> str:
    """The leading numbers that every version in a range shares: "4" for `^4.2.0`."""
    match = re.fullmatch(
        r"(\^|~[=>]?|==|)\s*v?(\d+(?:\.\d+)*)(\.[*x])?(?:,.*)?", use.dependency.wanted
    )
    if not match or not (match[1] or match[3]):
        return ""
    numbers = match[2].split(".")
    if match[1] == "~" and use.manifest.ecosystem != "composer":
        return ".".join(numbers[:2])
    kept = {"^": 1, "==": None, "": None}.get(match[1], max(len(numbers) - 1, 1))
    return ".".join(numbers[:kept])


def runtime_pins(codebase: Codebase, paths: Iterable[str]) -> Iterator[Pin]:
    entries = table("deployment")["runtime_pins"]
    names = " ".join([DOCKERFILES, "*.csproj", *(entry["files"] for entry in entries)])
    for path in paths:
        name = name_of(path)
        if not matches_any_glob(name, names) or codebase.role(path) is not Role.CONFIGURATION:
            continue
        if matches_any_glob(name, DOCKERFILES) and is_for_shipping(path):
            if not _FOR_DEVELOPMENT.search(f"{path}\n{codebase.files.text(path)[:300]}"):
                yield from _image_pins(codebase, path)
        elif name.endswith(".csproj"):
            yield from _dotnet_pins(codebase, path)
        for entry in (each for each in entries if matches_any_glob(name, each["files"])):
            if match := re.search(entry["pattern"], codebase.files.text(path), re.MULTILINE):
                yield Pin(entry["product"], match[1], codebase.files.span(path, *match.span(1)))


def _image_pins(codebase: Codebase, path: str) -> Iterator[Pin]:
    text = codebase.files.text(path)
    arguments = dict(reversed(_ARGUMENT.findall(text)))
    stages = list(_FROM.finditer(text))
    shipped = stages[-1] if stages else None
    for stage in reversed(stages[:-1]):
        if shipped and stage[2] and stage[2].lower() == shipped[1].lower():
            shipped = stage
    for stage in stages:
        written = re.sub(r"\$\{?(\w+)\}?", lambda match: arguments.get(match[1], "?"), stage[1])
        image, _, tag = written.partition("@")[0].rpartition(":")
        for product, names in table("deployment")["images"].items():
            if matches_any_glob(image, names) and (stage is shipped or product == "Go"):
                yield Pin(product, tag, codebase.files.span(path, *stage.span(1)))


def _dotnet_pins(codebase: Codebase, path: str) -> Iterator[Pin]:
    """A program runs on the framework that it targets. For a library, that is only a floor."""
    values = codebase.index.settings(path, nuget.properties) or {}
    target = re.match(r"net(?:coreapp)?(\d+\.\d+)", values.get("targetframework", ""))
    is_program = values.get("outputtype", "").lower().endswith("exe")
    if target and (is_program or re.search(r"\.Sdk\.(?:Web|Worker)", codebase.files.text(path))):
        span = nuget.locate(codebase.files, path, r"(?i)<TargetFramework>([^<]*)")
        yield Pin(".NET", target[1], span)
