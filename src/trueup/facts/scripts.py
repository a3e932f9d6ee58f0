"""The scripts, targets, recipes and tasks that a file defines, for each program that runs them."""

import posixpath
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tomli

from trueup.facts.packages.formats import dig, json_object
from trueup.model import Source, UnreadableError
from trueup.repo.snapshots import Snapshot
from trueup.repo.tree import join
from trueup.text.yaml import Node, YamlError, parse_yaml

_MAKE_RULE = re.compile(r"^ *([^\s#:=][^#:=\n]*?)[ \t]*::?(?![:=])(.*(?:\n\t.*)*)", re.MULTILINE)
_MAKE_INCLUDE = re.compile(r"^ *[-s]?include[ \t]+(.+)", re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"^(\w+)[ \t]*[:?]?=[ \t]*([^$#\n]*)$", re.MULTILINE)
_JUST_RECIPE = re.compile(r"^@?([A-Za-z_][\w-]*)(?:[ \t][^\n]*?)?:(?!=)(.*(?:\n[ \t].*)*)", re.M)
_JUST_OTHER = re.compile(r"^(?:alias|mod\??)[ \t]+([\w-]+)", re.MULTILINE)
_RAKE_LINE = re.compile(
    r"""^([ \t]*)(namespace|task|multitask)[ (]+[:"']?([\w:-]*\w)(.*(?:\n+\1[ \t].*)*)""", re.M
)
_MAX_TASK_FILES = 500
_RAKE_FOLDERS = ("rakelib", "lib/tasks")
_MISE_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_MISE_ALIAS = re.compile(r"^(?:#|//) ?\[?(?:MISE|mise)\]? alias(?:es)? ?=(.*)", re.MULTILINE)
_TOX_SECTION = re.compile(r"^\[testenv:([^]\n]+)\](.*(?:\n(?!\[).*)*)", re.MULTILINE)
# The list of environments, and the conditions before a setting's lines.
_TOX_FACTORS = re.compile(r"^env_?list *=.*(?:\n[ \t].*)*|^[ \t]+[\w{},!.-]+: ", re.MULTILINE)
_REQUIREMENT = re.compile(r"""["']([\w.-]+) ?[<>=~\[;"']|^([\w.-]+) = ["{]""", re.MULTILINE)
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
    # The other files and folders that its commands come from.
    includes: list[str] = field(default_factory=list)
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
    read: Callable[[Source, Snapshot], Scripts]
    # Its program also runs what is installed, so a name that isn't here may be sound.
    is_open: bool = False

    def scripts(self, source: Source, state: Snapshot) -> Scripts:
        try:
            return self.read(source, state)
        except UnreadableError as error:
            return Scripts(error=str(error.__cause__ or error.cause))
        except (ValueError, SyntaxError, AttributeError, TypeError, RecursionError) as error:
            return Scripts(error=str(error))


def read_package(source: Source, state: Snapshot) -> Scripts:
    package = json_object(source.path, source.text)
    scripts = _bodies(dig(package, "scripts"))
    needs = {*dig(package, "dependencies"), *dig(package, "devDependencies")}
    return Scripts(scripts, name=str(package.get("name", "")), dependencies=frozenset(needs))


def read_makefile(source: Source, state: Snapshot) -> Scripts:
    scripts = Scripts()
    for text in _with_includes(source, state, _MAKE_INCLUDE, scripts):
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


def read_justfile(source: Source, state: Snapshot) -> Scripts:
    scripts = Scripts()
    for text in _with_includes(source, state, _JUST_IMPORT, scripts):
        scripts.commands |= {name: body.strip() for name, body in _JUST_RECIPE.findall(text)}
        scripts.patterns += [f"{name}(?:::.*)?" for name in _JUST_OTHER.findall(text)]
    return scripts


def read_taskfile(source: Source, state: Snapshot, depth: int = 0) -> Scripts:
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
        files = map(state.try_read, (path, f"{path}/Taskfile.yml", f"{path}/Taskfile.yaml"))
        included = next(filter(None, files), None) if depth < 2 else None
        inner = read_taskfile(included, state, depth + 1) if included else Scripts(patterns=[".*"])
        for prefix in prefixes:
            scripts.commands |= {prefix + task: body for task, body in inner.commands.items()}
            unknown = [".*"] if inner.error else inner.patterns
            scripts.patterns += [re.escape(prefix[:-1]), *(re.escape(prefix) + p for p in unknown)]
    return scripts


def read_mise(source: Source, state: Snapshot) -> Scripts:
    config = tomli.loads(source.text)
    root = re.sub(r"(?:^|/)(?:\.config/)?(?:\.?mise/config\.toml|[^/]*)$", "", source.path, count=1)
    scripts = _mise_tasks(dig(config, "tasks"))
    for name in dig(config, "task_config", "includes") or _MISE_FOLDERS:
        scripts.includes.append(place := join(root, name))
        if "::" in name or "{{" in name or "*" in name:
            scripts.patterns.append(".*")
        elif name.endswith(".toml"):
            included = state.try_read(place)
            scripts.commands |= _mise_tasks(tomli.loads(included.text if included else "")).commands
        else:
            for file in filter(None, map(state.try_read, state.under(place)[:_MAX_TASK_FILES])):
                task = file.path.removeprefix(f"{place}/").replace("/", ":")
                scripts.commands[posixpath.splitext(task)[0].removesuffix(":_default")] = file.text
                declared = _MISE_ALIAS.findall(file.text) if " alias" in file.text else []
                aliases = re.findall(r"[\w:-]+", " ".join(declared))
                scripts.commands |= dict.fromkeys([*aliases, *{task} - {*scripts.commands}], "")
    return scripts


def _mise_tasks(tasks: dict[str, Any]) -> Scripts:
    scripts = Scripts()
    for name, task in tasks.items():
        table = task if isinstance(task, dict) else {"run": task}
        aliases = table.get("alias", [])
        scripts.commands[name] = str(table.get("run", table))
        scripts.commands |= dict.fromkeys([aliases] if isinstance(aliases, str) else aliases, "")
    return scripts


def read_poe(source: Source, state: Snapshot) -> Scripts:
    document = tomli.loads(source.text)
    poe = dig(document, "tool", "poe") or (document if "poe_tasks" in source.path else {})
    scripts = Scripts()
    for group in (poe, *dig(poe, "groups").values()):
        scripts.commands |= _bodies(dig(group, "tasks"))
    if any(key.startswith("include") for key in poe):
        scripts.patterns.append(".*")
    return scripts


def read_hatch(source: Source, state: Snapshot) -> Scripts:
    document = tomli.loads(source.text)
    environments = dig(dig(document, "tool", "hatch") or document, "envs")
    inherited = _bodies(dig(environments, "default", "scripts"))
    scripts = Scripts(dict(inherited), dependencies=_requirements(source))
    for prefix, environment in environments.items():
        own = _bodies(dig(environment, "scripts"))
        # With its prefix in the body, a script can only be renamed within its environment.
        named = (inherited | own).items()
        scripts.commands |= {f"{prefix}:{name}": f"{body} ({prefix})" for name, body in named}
    return scripts


def read_entry_points(source: Source, state: Snapshot) -> Scripts:
    document = tomli.loads(source.text)
    project, poetry = dig(document, "project"), dig(document, "tool", "poetry")
    scripts = Scripts(_bodies(dig(project, "gui-scripts")), dependencies=_requirements(source))
    scripts.name = str(project.get("name") or poetry.get("name") or "")
    for table in (project, poetry, dig(document, "tool", "pdm")):
        scripts.commands |= _bodies(dig(table, "scripts"))
    if "scripts" in dig(project, "dynamic"):
        scripts.patterns.append(".*")
    return scripts


def read_tox(source: Source, state: Snapshot) -> Scripts:
    """Beside the environments that it names, tox runs any mix of their factors and of Pythons."""
    if source.path.endswith(".toml"):
        document = tomli.loads(source.text)
        tox = document if source.path.endswith("tox.toml") else dig(document, "tool", "tox")
        text = tox.get("legacy_tox_ini", "")
    else:
        tox, text = {}, source.text
    sections = {name: body.strip() for name, body in _TOX_SECTION.findall(text)}
    scripts = Scripts(_bodies(dig(tox, "env")) | sections)
    listed = " ".join([*scripts.commands, *_TOX_FACTORS.findall(text), str(dig(tox, "env_list"))])
    factors = [r"(?:py|pypy)?[\d.]*t?|ALL", *(rf"{w}[\d.]*" for w in re.findall(r"\w+", listed))]
    one = f"(?>(?:{'|'.join(sorted(set(factors)))})(?:-|$))"
    if tox or text:
        scripts.patterns.append(f"{one}+")
    return scripts


def read_noxfile(source: Source, state: Snapshot) -> Scripts:
    import ast

    scripts = Scripts()
    with warnings.catch_warnings(action="ignore"):
        nodes = ast.walk(ast.parse(source.text))
    for function in (node for node in nodes if isinstance(node, ast.FunctionDef)):
        for decorator in map(ast.unparse, function.decorator_list):
            if re.match(r"[\w.]*session\b", decorator):
                named = re.search(r"\bname='([^']+)'", decorator)
                name = named[1] if named else function.name
                scripts.commands[name] = "\n".join(map(ast.unparse, function.body))
                scripts.patterns.append(rf"{re.escape(name)}-(?:pypy)?[\d.-]+t?")
    return scripts if scripts.commands else Scripts(patterns=[".*"])


def read_composer(source: Source, state: Snapshot) -> Scripts:
    package = json_object(source.path, source.text)
    aliases = (alias for names in dig(package, "scripts-aliases").values() for alias in names)
    return Scripts(_bodies(dig(package, "scripts")) | dict.fromkeys(aliases, ""))


def read_rakefile(source: Source, state: Snapshot) -> Scripts:
    folders = [join(posixpath.dirname(source.path), name) for name in _RAKE_FOLDERS]
    paths = (path for folder in folders for path in state.under(folder) if path.endswith(".rake"))
    scripts = Scripts(includes=folders)
    for file in (source, *filter(None, map(state.try_read, paths))):
        scripts.commands |= _rake_tasks(file.text)
    return scripts


def _rake_tasks(text: str, prefix: str = "") -> dict[str, str]:
    tasks: dict[str, str] = {}
    for _, keyword, name, body in _RAKE_LINE.findall(text):
        if keyword == "namespace":
            tasks |= _rake_tasks(body, f"{prefix}{name}:")
        else:
            tasks[prefix + name] = body.strip("\"': ")
    return tasks


def _bodies(table: dict[str, Any]) -> dict[str, str]:
    return {name: str(body) for name, body in table.items()}


def _requirements(source: Source) -> frozenset[str]:
    """Every word that stands where a Python requirement could, in any tool's table."""
    return frozenset("".join(groups) for groups in _REQUIREMENT.findall(source.text))


def _child(node: Node | None, key: str) -> Node:
    return (node and node.get(key)) or Node(0, 0, "scalar")


def _with_includes(
    source: Source, state: Snapshot, include: re.Pattern[str], scripts: Scripts
) -> list[str]:
    """The file's text and that of its includes. One that can't be read may define anything."""
    texts, seen = [source.text], {source.path}
    for text in texts:
        for name in " ".join(include.findall(text)).partition("#")[0].split():
            path = join(posixpath.dirname(source.path), name)
            if path not in seen:
                seen.add(path)
                scripts.includes.append(path)
                if included := state.try_read(path):
                    texts.append(included.text)
                elif ".env" not in name:
                    scripts.patterns.append(".*")
    return texts


_TASKFILES = (f"{t}askfile{d}.{e}" for t in "Tt" for d in ("", ".dist") for e in ("yml", "yaml"))
PACKAGE = ScriptFormat("script", ("package.json",), read_package)
_MISE_FILES = ("mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml")
ENTRY_POINTS = ScriptFormat("command", ("pyproject.toml",), read_entry_points, is_open=True)
# By the program that runs them.
FORMATS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), PACKAGE),
    "make": ScriptFormat("target", ("GNUmakefile", "makefile", "Makefile"), read_makefile),
    "just": ScriptFormat(
        "recipe", ("justfile", "Justfile", ".justfile", "JUSTFILE"), read_justfile
    ),
    "task": ScriptFormat("task", tuple(_TASKFILES), read_taskfile),
    "mise": ScriptFormat(
        "task", (*_MISE_FILES, ".config/mise.toml", ".config/mise/config.toml"), read_mise
    ),
    "poe": ScriptFormat("task", ("poe_tasks.toml", "pyproject.toml"), read_poe),
    "hatch": ScriptFormat("script", ("hatch.toml", "pyproject.toml"), read_hatch, is_open=True),
    "tox": ScriptFormat("environment", ("tox.ini", "tox.toml", "pyproject.toml"), read_tox),
    "nox": ScriptFormat("session", ("noxfile.py",), read_noxfile),
    "composer": ScriptFormat("script", ("composer.json",), read_composer),
    **dict.fromkeys(
        ("rake", "rails"), ScriptFormat("task", ("Rakefile",), read_rakefile, is_open=True)
    ),
}
