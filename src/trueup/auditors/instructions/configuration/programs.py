"""The files and package scripts that a hook's command, or a server's, needs. Nothing is run."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from trueup.auditors.instructions.configuration.files import (
    SettingsEntry,
    SettingsFile,
    is_relative,
)
from trueup.auditors.instructions.shell import ShellCommand, Word, commands_between
from trueup.repo.tree import join
from trueup.text.bundled import bundled_table
from trueup.text.markdown import Block
from trueup.text.toml import Value

_TABLE = bundled_table("trueup.auditors.instructions.configuration", "programs.toml")
# Stand-ins for the variables that name a root. They keep each word whole, and at its offset.
_PROJECT, _PLUGIN = "\x01", "\x02"
_ROOTED = re.compile(r"""["']?([\x01\x02])\1*(["']?)(?:[/\\]|$)""")
_ANY_PROJECT = r"\$\(git rev-parse --show-toplevel[^()]*\)|\$\{\w+:-\.\}"
_HOME = re.compile(r"(?:/Users|/home|[A-Za-z]:[/\\]+Users)[/\\]+([^/\\]+)[/\\]")
_TEST = re.compile(r"\[ +!? *-[defrsx] |\btest +!? *-[defrsx] |Test-Path|\bcommand -v |\bmkdir ")
_FALLBACK = re.compile(r"\|\|(?!\s*exit [1-9])")
_WRAPPER = re.compile(r"""(?:\brun|\bbundle exec) +["']?$""")
# Past these marks, telling a program from other text takes a real shell.
_INTRICATE = re.compile(r"[(){}`\n]|;;")
_MAX_NESTING = 3


class PathUse(Enum):
    # Started by itself, so it needs its executable bit.
    PROGRAM = auto()
    # Handed to an interpreter.
    SCRIPT = auto()
    # The working folder of what follows.
    FOLDER = auto()
    ARGUMENT = auto()


class Call(NamedTuple):
    """One program with its arguments. `values` has the string that each word stands in."""

    entry: SettingsEntry
    command: ShellCommand
    values: dict[int, Value]
    # Its working folder, or None if that isn't one of the repository's.
    folder: str | None
    in_shell: bool
    # It follows `uv run` or the like, which needs no executable bit.
    is_wrapped: bool = False

    @property
    def is_guarded(self) -> bool:
        """Whether the command first asks if a file is there, or makes a folder."""
        return self.says(_TEST)

    @property
    def may_fail(self) -> bool:
        """Whether the command is written to go on if the program isn't there."""
        return self.is_guarded or self.says(_FALLBACK)

    @property
    def line(self) -> str:
        return " ".join(_masked(value.text, self.entry.file) for value in self.values.values())

    @property
    def is_intricate(self) -> bool:
        return self.in_shell and bool(_INTRICATE.search(self.line))

    @property
    def is_first(self) -> bool:
        """Whether nothing but `cd PLACE` runs before it, so nothing can make a file for it."""
        before = self.line[: self.command.words[0].start]
        return not re.search(r"&&|[;|]", re.sub(r"\bcd +[^\s&;|-][^&;|]*(?:&&|;)", "", before))

    def says(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(value.text) for value in self.values.values())

    def value_of(self, word: Word) -> tuple[Value, int]:
        """The string that holds a word, and the word's offset in it."""
        first = max(start for start in self.values if start <= word.start)
        return self.values[first], word.start - first


class CommandPath(NamedTuple):
    """A path in a command. It stands at `start` in the text of `value`, after any variable."""

    call: Call
    value: Value
    text: str
    start: int
    use: PathUse
    # The folder that it starts from, or None if that isn't one of the repository's.
    base: str | None
    is_quoted: bool
    has_variable: bool

    @property
    def entry(self) -> SettingsEntry:
        return self.call.entry

    @property
    def path(self) -> str | None:
        text = self.text.replace("\\", "/")
        return join(self.base, text) if self.base is not None and is_relative(text) else None

    @property
    def is_personal(self) -> bool:
        home = _HOME.match(self.text)
        return bool(home and home[1] not in _TABLE["shared-accounts"])


def calls_of(entry: SettingsEntry) -> Iterator[Call]:
    holder = entry.value if entry.field.holds == "process" else entry.parent
    program = holder.fields.get("command") if entry.field.holds == "process" else entry.value
    if not program:
        return
    file = entry.file
    folder = None if file.in_plugin else file.home
    if (cwd := holder.fields.get(entry.field.start or "cwd")) and cwd.kind == "string":
        if entry.field.ignores_cwd:
            entry = entry._replace(field=entry.field._replace(evidence="unverified"))
        change = (Word("cd", 0), Word(_masked(cwd.text, file), 0))
        yield Call(entry, ShellCommand(change, Block("code", 0, 0)), {0: cwd}, folder, False)
        folder = _folder(file, folder, change[1].text)
    if entry.field.holds == "command" and "args" not in holder.fields:
        text = _masked(program.text, file)
        yield from _shell_calls(entry, {0: program}, text, (0, len(text)), folder, 0)
        return
    arguments = holder.fields["args"].items if "args" in holder.fields else []
    values, words, text = {}, [], ""
    for value in (*(program.items or [program]), *arguments):
        values[len(text)] = value
        words.append(Word(_masked(value.text, entry.file), len(text)))
        text += f"{words[-1].text} "
    call = Call(entry, ShellCommand(tuple(words), Block("code", 0, 0)), values, folder, False)
    yield from _with_inner(call, text, 0)


def _shell_calls(
    entry: SettingsEntry,
    values: dict[int, Value],
    text: str,
    stretch: tuple[int, int],
    folder: str | None,
    depth: int,
) -> Iterator[Call]:
    for command in commands_between(text, *stretch, Block("code", *stretch), certain=True):
        words = command.words
        while words and words[0].text in _TABLE["keywords"]:
            words = words[1:]
        if not words:
            continue
        # A wrapper may have flags, or hand the command to a shell.
        leads = f"{command.wrapper} ", text[: words[0].start][-40:]
        is_wrapped = any(map(_WRAPPER.search, leads))
        call = Call(entry, ShellCommand(words, command.block), values, folder, True, is_wrapped)
        yield from _with_inner(call, text, depth)
        if len(words) > 1 and words[0].text in ("cd", "pushd"):
            folder = _folder(entry.file, folder, words[1].text)
        elif words[0].text in ("cd", "popd"):
            folder = None


def _with_inner(call: Call, text: str, depth: int) -> Iterator[Call]:
    """`bash -c '...'` stands for the commands in it."""
    program, *rest = call.command.words
    is_shell = posixpath.basename(program.text) in _TABLE["shells"]
    if is_shell and len(rest) > 1 and re.fullmatch(r"-\w*c", rest[0].text):
        if depth < _MAX_NESTING:
            stretch = rest[1].start, rest[1].end
            yield from _shell_calls(call.entry, call.values, text, stretch, call.folder, depth + 1)
    else:
        yield call


def _masked(text: str, file: SettingsFile) -> str:
    plugin = list(map(_variable, file.kind.plugin_variables))
    project = [_ANY_PROJECT, *map(_variable, file.kind.project_variables)]
    for mark, patterns in ((_PLUGIN, plugin), (_PROJECT, project)):
        for pattern in patterns:
            for match in re.finditer(pattern, text):
                text = text[: match.start()] + mark * len(match[0]) + text[match.end() :]
    return text


def _variable(name: str) -> str:
    return rf"\$\{{{name}(?::?-[^{{}}]*)?\}}|\$(?:env:)?{name}\b|%{name}%"


def _root(file: SettingsFile, mark: str) -> str | None:
    return None if file.in_plugin and mark == _PROJECT else file.home


def _folder(file: SettingsFile, current: str | None, text: str) -> str | None:
    if rooted := _ROOTED.match(text):
        current, text = _root(file, rooted[1]), text[rooted.end() :] or "."
    return join(current, text) if current is not None and is_relative(text) else None


def targets_of(call: Call) -> Iterator[CommandPath]:
    folder = call.folder
    for word, use in _uses(call):
        if target := _target(call, word, use, folder):
            yield target
        if use is PathUse.FOLDER:
            folder = _folder(call.entry.file, folder, word.text)


def _uses(call: Call) -> Iterator[tuple[Word, PathUse]]:
    words = call.command.words
    if call.is_wrapped:
        words = (Word("uv", 0), *words)
    else:
        yield words[0], PathUse.PROGRAM
    script = _script_of(words)
    for before, word in pairwise(words):
        # What follows a script is the script's own business.
        is_interpreters = script is not None and word.start < script.start
        if word is script:
            yield word, PathUse.SCRIPT
        elif before.text in ("cd", "pushd") or (
            is_interpreters and before.text in _TABLE["folder-flags"]
        ):
            yield word, PathUse.FOLDER
        else:
            yield word, PathUse.ARGUMENT


def _target(call: Call, word: Word, use: PathUse, base: str | None) -> CommandPath | None:
    text, (value, start) = word.text, call.value_of(word)
    is_quoted = not call.in_shell or value.text[start - 1 : start] in ("'", '"')
    if rooted := _ROOTED.match(text):
        inner = text[rooted.end() :]
        text, start = inner.strip("\"'"), start + rooted.end() + inner.startswith(("'", '"'))
        base = _root(call.entry.file, rooted[1])
    # A program without a slash is looked up on the PATH.
    marks = {PathUse.PROGRAM: "/\\", PathUse.ARGUMENT: "/\\."}.get(use, text)
    is_path = rooted or any(mark in text for mark in marks)
    if not is_path or not text or word.is_output or re.search(r"""^-|[*"'\x01\x02]""", text):
        return None
    return CommandPath(call, value, text, start, use, base, is_quoted, has_variable=bool(rooted))


def _script_of(words: Sequence[Word]) -> Word | None:
    """The file that an interpreter is asked to run."""
    endings = tuple(_TABLE["script-endings"])
    if posixpath.basename(words[0].text).removesuffix(".exe") not in _TABLE["interpreters"]:
        return None
    for before, word in pairwise(words):
        if word.text in _TABLE["inline-flags"]:
            return None
        if word.text.rstrip("\"'").endswith(endings) and not word.text.startswith(("-", "@")):
            # `npx` also takes the names of packages, some of which end in `.js`.
            return word if "/" in word.text or before.text not in ("npx", "bunx", "-y") else None
        is_passed = word.text.startswith("-") or before.text.startswith("--")
        if not is_passed and word.text not in (*_TABLE["interpreters"], "run"):
            return None
    return None
