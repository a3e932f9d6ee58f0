"""The notations that manifests and lockfiles are written in."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import tomli

from trueup.facts.files import Files, name_of
from trueup.model import UnreadableError
from trueup.model.advisories import Origin
from trueup.text.bundled import bundled_table
from trueup.text.jsonc import without_comments
from trueup.text.word_lists import matches_any_glob

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# Who runs the public registries: the word before the ending of such a registry's domain.
PUBLIC_OPERATORS = (
    "npmjs yarnpkg pypi python pythonhosted crates rubygems packagist nuget maven apache gradle "
    "google spring"
)
T = TypeVar("T")
# Files of a workspace, which the reader of a manifest below them looks into.
_SHARED = (
    "package.json",
    "pnpm-workspace.yaml",
    ".yarnrc.yml",
    "Cargo.toml",
    "gradle/libs.versions.toml",
)
MISSHAPEN = "one of its entries is missing or has the wrong type"
_TOO_DEEP = "it nests too deeply"
MAX_MANIFEST_BYTES = 32 * 1024 * 1024
_MAX_EXPANSIONS = 10
_CONFLICT = re.compile(r"\n<<<<<<< ")
_ENTRY = re.compile(r"""("[^"]*"|'[^']*'|[^\s"'][^ ]*?):?(?: +(.*))?""")


def attempt(
    files: Files, path: str, read: Callable[[Files, str], T], causes: dict[str, str]
) -> T | None:
    """What `read` makes of a file, or None, with the cause kept in `causes`."""
    try:
        return files.parsed(path, read)
    except UnreadableError as error:
        causes[error.path] = error.cause
    except RecursionError:
        causes[path] = _TOO_DEEP
    except (AttributeError, LookupError, TypeError):
        # Readers take a document's shape on trust. Where it is in order, the fault is trueup's.
        if not any(_is_misshapen(files, each) for each in (path, *files.upwards(path, *_SHARED))):
            raise
        causes[path] = MISSHAPEN
    return None


def _is_misshapen(files: Files, path: str) -> bool:
    for reader, shapes in bundled_table("trueup.facts.packages", "shapes.toml").items():
        for names, shape in shapes.items():
            if matches_any_glob(name_of(path), names):
                with suppress(UnreadableError):
                    return not fits(_NOTATIONS[reader](files, path), shape)
    return False


def fits(value: Any, shape: Any, outer: Any = None) -> bool:
    """Whether a value has a shape, in the notation of `shapes.toml`."""
    if shape == "same":
        shape = outer
    if isinstance(shape, str):
        return shape == "any" or isinstance(value, str)
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(each, shape[0]) for each in value)
    if not isinstance(value, dict):
        return "or" in shape and fits(value, shape["or"])
    inner = {key.removesuffix("!"): each for key, each in shape.items()}
    return all(key[:-1] in value for key in shape if key.endswith("!")) and all(
        fits(each, inner.get(key, inner.get("*", "any")), outer or shape)
        for key, each in value.items()
    )


# Messages give a line and never quote it, as it may hold a password.
def read_text(files: Files, path: str) -> str:
    text = files.read(path, MAX_MANIFEST_BYTES)
    if conflict := _CONFLICT.search(f"\n{text}"):
        line = text.count("\n", 0, conflict.start()) + 1
        raise UnreadableError(path, f"it has a merge conflict at line {line}")
    return text


def read_json(files: Files, path: str, *, comments: bool = False) -> dict[str, Any]:
    return json_object(path, read_text(files, path), comments=comments)


def json_object(path: str, text: str, *, comments: bool = False) -> dict[str, Any]:
    if comments:
        text = without_comments(text).rstrip() or "{}"
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise UnreadableError(path, f"it is not valid JSON (line {error.lineno})") from error
    except (RecursionError, ValueError) as error:
        raise _beyond_limits(path, error) from error
    if not isinstance(document, dict):
        raise UnreadableError(path, "it is not a JSON object")
    return document


def read_toml(files: Files, path: str) -> dict[str, Any]:
    text = read_text(files, path)
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise UnreadableError(path, f"it is not valid TOML (line {error.lineno})") from error
    except (RecursionError, ValueError) as error:
        raise _beyond_limits(path, error) from error


def _beyond_limits(path: str, error: Exception) -> UnreadableError:
    is_deep = isinstance(error, RecursionError)
    return UnreadableError(path, _TOO_DEEP if is_deep else "it holds a number that is too long")


def read_yaml(files: Files, path: str) -> dict[str, Any]:
    from trueup.text.yaml import YamlError, parse_yaml

    text = read_text(files, path)
    try:
        node = parse_yaml(text)
    except YamlError as error:
        line = text.count("\n", 0, error.offset) + 1
        raise UnreadableError(path, f"it is not valid YAML (line {line})") from error
    document: dict[str, Any] = node.plain() if node and node.kind == "mapping" else {}
    return document


def read_xml(files: Files, path: str) -> Element:
    """The root element, with the namespaces taken off all tags."""
    from xml.etree import ElementTree

    text = read_text(files, path)
    if "<!ENTITY" in text:
        raise UnreadableError(path, "it declares XML entities, which are not expanded")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise UnreadableError(path, f"it is not valid XML (line {error.position[0]})") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def read_outline(files: Files, path: str) -> list[dict[str, Any]]:
    """The documents of a lockfile of pnpm or yarn, as nested mappings of strings.

    Both write one entry a line. A YAML parser takes a hundred times as long, and yarn's first
    format is not YAML.
    """
    documents: list[dict[str, Any]] = [{}]
    open_tables = [(-1, documents[0])]
    for number, line in enumerate(read_text(files, path).split("\n"), 1):
        content = line.strip()
        if content == "---":
            documents.append({})
            open_tables = [(-1, documents[-1])]
        if not content or content[0] in "#-":
            continue
        depth = len(line) - len(line.lstrip())
        while open_tables[-1][0] >= depth:
            open_tables.pop()
        # YAML writes a very long key as `? key`, with `: value` on the next line.
        if content.startswith(": "):
            continue
        if content.endswith(":") or content.startswith("? "):
            children: dict[str, Any] = {}
            open_tables[-1][1][content.removeprefix("? ").rstrip(":").strip("\"'")] = children
            open_tables.append((depth, children))
        elif (entry := _ENTRY.fullmatch(content)) and (depth or ":" in content):
            value = (entry[2] or "").strip("\"'")
            open_tables[-1][1][entry[1].strip("\"'")] = {} if value == "{}" else value
        elif not depth:
            raise UnreadableError(path, f"line {number} is not an entry of a lockfile")
    return documents


def dig(document: Any, *keys: str) -> Any:
    """The value at a path of keys, or an empty table."""
    for key in keys:
        document = document.get(key) or {}
    return document


def expand(text: str, values: Mapping[str, str], reference: str) -> str:
    """Put in the values of properties, which may refer to other ones."""
    for _ in range(_MAX_EXPANSIONS):
        text = re.sub(reference, lambda match: values.get(match[1], match[0]), text)[:500]
    return text.strip()


def registry_origin(url: str | None) -> Origin:
    """Whether a registry's address is that of a public one. No address means the default."""
    host = re.match(r"[\w+]+://(?:[^/@]*@)?([^/:]*)", url or "")
    *_, operator, ending = f"..{host[1] if host else ''}".split(".")
    is_public = ending in ("org", "com", "io") and matches_any_glob(operator, PUBLIC_OPERATORS)
    return Origin.PUBLIC if is_public or not url else Origin.UNSURE


def origin_among(urls: Iterable[str | None]) -> Origin:
    """Where a package may come from any of several registries, the least public one counts."""
    return max(map(registry_origin, urls), default=Origin.PUBLIC)


_NOTATIONS: dict[str, Callable[[Files, str], Any]] = {
    "json": partial(read_json, comments=True),
    "toml": read_toml,
    "yaml": read_yaml,
    "outline": read_outline,
}
