"""The scripts, targets, recipes and tasks of package.json, Makefiles, justfiles and Taskfiles."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from trueup.facts.packages.formats import json_object
from trueup.model import Source, UnreadableError
from trueup.repo.tree import join
from trueup.text.yaml import Node, YamlError, parse_yaml

# Reads a file of the same commit.
Reader = Callable[[str], Source | None]

_MAKE_RULE = re.compile(r"^ *([^\s#:=][^#:=\n]*?)[ \t]*::?(?![:=])(.*(?:\n\t.*)*)", re.MULTILINE)
_MAKE_INCLUDE = re.compile(r"^ *[-s]?include[ \t]+(.+)", re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"^(\w+)[ \t]*[:?]?=[ \t]*([^$#\n]*)$", re.MULTILINE)
_JUST_RECIPE = re.compile(r"^@?([A-Za-z_][\w-]*)(?:[ \t][^\n]*?)?:(?!=)(.*(?:\n[ \t].*)*)", re.M)
_JUST_OTHER = re.compile(r"^(?:alias|mod\??)[ \t]+([\w-]+)", re.MULTILINE)
_JUST_IMPORT = re.compile(r"""^import\??[ \t]+["']([^"']+)""", re.MULTILINE)


@dataclass
class Scripts:
    """What one file defines, with the files that it includes."""

    # From each command's name to its body.
    commands: dict[str, str] = field(default_factory=dict)
    # Regular expressions for names that it may define in ways that can't be read.
    patterns: list[str] = field(default_factory=list)
    # A package's name, and those of the packages that it needs.
    name: str = ""
    dependencies: frozenset[str] = frozenset()
    # Why it can't be read.
    error: str | None = None

    def may_define(self, name: str) -> bool:
        if self.error or name in self.commands:
            return True
        return any(re.fullmatch(pattern, name) for pattern in self.patterns)


class ScriptFormat(NamedTuple):
    noun: str
    # The names of its files, in the order that its program looks for them.
    files: tuple[str, ...]
    read: Callable[[Source, Reader], Scripts]


def read_package(source: Source, read: Reader) -> Scripts:
    try:
        package = json_object(source.path, source.text)
        scripts = {name: str(body) for name, body in (package.get("scripts") or {}).items()}
        needs = {*(package.get("dependencies") or ()), *(package.get("devDependencies") or ())}
    except UnreadableError as error:
        return Scripts(error=str(error.__cause__ or error.cause))
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        return Scripts(error=str(error))
    return Scripts(scripts, name=str(package.get("name", "")), dependencies=frozenset(needs))


def read_makefile(source: Source, read: Reader) -> Scripts:
    scripts = Scripts()
    for text in _with_includes(source, read, _MAKE_INCLUDE, scripts):
        if "$(eval" in text:
            scripts.patterns.append(".*")
        variables = dict(_MAKE_VARIABLE.findall(text.replace("\\\n", " ")))
        for targets, body in _MAKE_RULE.findall(text.replace("\\\n", " ")):
            for target in _expanded(targets, variables).split():
                if "%" in target or target == ".DEFAULT":
                    start, _, rest = target.replace(".DEFAULT", "%").partition("%")
                    scripts.patterns.append(
                        f"{re.escape(start)}.*{re.escape(rest.rpartition('%')[2])}"
                    )
                else:
                    scripts.commands[target] = re.sub(r"##.*", "", body).strip()
    return scripts


def _expanded(targets: str, variables: dict[str, str]) -> str:
    """A variable that isn't plain text becomes a wildcard."""
    return re.sub(r"\$[({]([^)}]*)[)}]+", lambda match: variables.get(match[1], "%"), targets)


def read_justfile(source: Source, read: Reader) -> Scripts:
    scripts = Scripts()
    for text in _with_includes(source, read, _JUST_IMPORT, scripts):
        scripts.commands |= {name: body.strip() for name, body in _JUST_RECIPE.findall(text)}
        scripts.patterns += [f"{name}(?:::.*)?" for name in _JUST_OTHER.findall(text)]
    return scripts


def read_taskfile(source: Source, read: Reader, depth: int = 0) -> Scripts:
    try:
        root = parse_yaml(source.text)
    except YamlError as error:
        return Scripts(error=error.cause)
    scripts = Scripts()
    for name, task in _child(root, "tasks").pairs:
        scripts.commands[name.text] = str((task.get("cmds") or task).plain())
        scripts.commands |= {alias.text: "" for alias in _child(task, "aliases").items}
        if "*" in name.text:
            scripts.patterns.append(re.escape(name.text.partition("*")[0]) + ".*")
    for name, include in _child(root, "includes").pairs:
        prefixes = [f"{each.text}:" for each in (name, *_child(include, "aliases").items)]
        prefixes = [""] if _child(include, "flatten").text == "true" else prefixes
        path = join(posixpath.dirname(source.path), (include.get("taskfile") or include).text)
        files = map(read, (path, f"{path}/Taskfile.yml", f"{path}/Taskfile.yaml"))
        included = next(filter(None, files), None) if depth < 2 else None
        inner = read_taskfile(included, read, depth + 1) if included else Scripts(patterns=[".*"])
        for prefix in prefixes:
            scripts.commands |= {prefix + task: body for task, body in inner.commands.items()}
            unknown = [".*"] if inner.error else inner.patterns
            scripts.patterns += [re.escape(prefix[:-1]), *(re.escape(prefix) + p for p in unknown)]
    return scripts


def _child(node: Node | None, key: str) -> Node:
    return (node and node.get(key)) or Node(0, 0, "scalar")


def _with_includes(
    source: Source, read: Reader, include: re.Pattern[str], scripts: Scripts
) -> list[str]:
    """The file's text and that of its includes. One that can't be read may define anything."""
    texts, seen = [source.text], {source.path}
    for text in texts:
        for name in " ".join(include.findall(text)).partition("#")[0].split():
            path = join(posixpath.dirname(source.path), name)
            if path not in seen:
                seen.add(path)
                if included := read(path):
                    texts.append(included.text)
                elif ".env" not in name:
                    scripts.patterns.append(".*")
    return texts


_TASKFILES = (f"{t}askfile{d}.{e}" for t in "Tt" for d in ("", ".dist") for e in ("yml", "yaml"))
PACKAGE = ScriptFormat("script", ("package.json",), read_package)
# By the program that runs them.
FORMATS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), PACKAGE),
    "make": ScriptFormat("target", ("GNUmakefile", "makefile", "Makefile"), read_makefile),
    "just": ScriptFormat(
        "recipe", ("justfile", "Justfile", ".justfile", "JUSTFILE"), read_justfile
    ),
    "task": ScriptFormat("task", tuple(_TASKFILES), read_taskfile),
}
