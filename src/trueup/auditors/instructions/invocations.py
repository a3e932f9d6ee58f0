"""Which script, target, recipe or task a command line asks for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from trueup.auditors.instructions.shell import ShellCommand, Word
from trueup.facts.scripts import FORMATS, PACKAGE, ScriptFormat
from trueup.repo.tree import join
from trueup.text.bundled import bundled_table

_RUNNERS = bundled_table("trueup.auditors.instructions", "runners.toml")
# The scripts that npm runs without `run`.
_NPM_SHORTHANDS = ("test", "start", "stop")
_NAME = re.compile(r"[A-Za-z_][\w:./-]*(?<![:./])")


@dataclass(frozen=True)
class Invocation:
    command: ShellCommand
    runner: ScriptFormat
    name: Word
    folder: str = ""
    # The workspace package that it names; "*" for a choice of several.
    package: str | None = None
    has_run: bool = True

    @property
    def program(self) -> str:
        return self.command.words[0].text

    @property
    def start(self) -> int:
        return self.command.words[0].start

    @property
    def may_be_program(self) -> bool:
        """Whether the package manager would also start an installed program of that name."""
        return not self.has_run or self.program in ("yarn", "bun")

    @property
    def lacks_run(self) -> bool:
        return self.program == "npm" and self.spelling_of(self.name.text) != self.name.text

    def spelling_of(self, name: str) -> str:
        """What has to stand in place of its name, to run the command `name`."""
        if self.has_run or (self.program == "npm" and name in _NPM_SHORTHANDS):
            return name
        return f"run {name}" if self.program == "npm" or _is_built_in(self.program, name) else name


def _is_built_in(program: str, name: str) -> bool:
    return any(name in _RUNNERS["built-in"][key].split() for key in ("all", program))


def invocations_of(command: ShellCommand) -> Iterator[Invocation]:
    program, *rest = command.words
    if not (runner := FORMATS.get(program.text)):
        return
    folder, package, flags = command.folder, None, _RUNNERS["flags"][runner.noun]
    names: list[Word] = []
    words = iter(rest)
    for word in words:
        flag, equals, value = word.text.partition("=")
        if word.text == "--" or word.is_output:
            break
        if flag in flags["opaque"]:
            return
        if flag == "-w" and program.text == "pnpm":
            package = "*"
        elif flag in (*flags["folder"], *flags["value"]):
            value = value if equals else next(words, word).text
            if flag in flags["folder"]:
                folder = join(folder, value)
            elif flag in ("--filter", "-F", "--workspace", "-w"):
                package = "*" if package else value
        elif flag in ("-r", "--recursive", "--workspaces", "-ws") and runner is PACKAGE:
            package = "*"
        elif not flag.startswith("-") and not equals:
            names.append(word)
            # Past the script's name, only npm reads flags as its own.
            is_script = names[0].text != "workspace" and word.text != "run"
            if is_script and program.text in ("pnpm", "yarn", "bun"):
                break
    if runner is PACKAGE:
        yield from _package_script(command, names, folder, package)
    else:
        for name in names if program.text == "make" else names[:1]:
            if _NAME.fullmatch(name.text):
                yield Invocation(command, runner, name, folder)


def _package_script(
    command: ShellCommand, names: list[Word], folder: str, package: str | None
) -> Iterator[Invocation]:
    program = command.words[0].text
    if len(names) > 2 and names[0].text == "workspace":
        package, names = names[1].text, names[2:]
    has_run = len(names) > 1 and names[0].text in ("run", "run-script")
    name = names[has_run] if names else None
    if not name or not _NAME.fullmatch(name.text) or name.text in ("run", "env"):
        return
    # After a flag that isn't known here, the word may be that flag's value.
    before = command.words[command.words.index(name) - 1].text
    is_a_value = program == "npm" and before.startswith("--") and "=" not in before
    if has_run or not (_is_built_in(program, name.text) or is_a_value):
        yield Invocation(command, PACKAGE, name, folder, package, has_run)
