"""The scripts, targets and tasks that a shell command asks for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from trueup.auditors.instructions.shell import RUNNERS, ShellCommand, Word
from trueup.facts.scripts import ENTRY_POINTS, FORMATS, PACKAGE, ScriptFormat
from trueup.repo.tree import join

# The scripts that npm runs without `run`.
_NPM_SHORTHANDS = ("test", "start", "stop")
_CLOSED = ("npm", "pnpm", "make", "just", "task")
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
        return self.command.program

    @property
    def may_be_program(self) -> bool:
        """Whether the runner would also start an installed program of that name."""
        return self.runner.is_open or not self.has_run or self.program in ("yarn", "bun")

    @property
    def needs_a_definition(self) -> bool:
        """Elsewhere, installed programs, plugins and a user's own settings can add names."""
        return self.program in _CLOSED and not self.may_be_program

    @property
    def lacks_run(self) -> bool:
        return self.program == "npm" and self.spelling_of(self.name.text) != self.name.text

    def spelling_of(self, name: str) -> str:
        """What has to stand in place of its name, to run the command `name`."""
        if self.has_run or (self.program == "npm" and name in _NPM_SHORTHANDS):
            return name
        return f"run {name}" if self.program == "npm" or _is_built_in(self.program, name) else name


def _is_built_in(program: str, name: str) -> bool:
    keys = ("all", program) if FORMATS[program] is PACKAGE else (program,)
    return any(name in RUNNERS["built-in"][key].split() for key in keys)


def invocations_of(command: ShellCommand) -> Iterator[Invocation]:
    program, *rest = command.words
    if not (runner := FORMATS.get(command.program)):
        if command.certain and re.fullmatch(r"[a-z][\w-]+", program.text):
            yield Invocation(command, ENTRY_POINTS, program, command.folder)
        return
    flags = RUNNERS["flags"]["npm" if runner is PACKAGE else command.program]
    if "names" in flags:
        yield from _named_by_flag(command, runner, flags)
        return
    folder, package = command.folder, None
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
            elif flag in ("--filter", "-F", "--workspace", "-w") and runner is PACKAGE:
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
        has_run = "run" not in flags or (len(names) > 1 and names[0].text in flags["run"])
        names = names[1:] if has_run and "run" in flags else names
        for name in names if flags.get("several") else names[:1]:
            if _NAME.fullmatch(name.text) and (has_run or _runs_unasked(command.program, name)):
                yield Invocation(command, runner, name, folder, has_run=has_run)


def _runs_unasked(program: str, name: Word) -> bool:
    """Whether the program takes a name for a task's without `run`."""
    return program in RUNNERS["built-in"] and not _is_built_in(program, name.text)


def _named_by_flag(
    command: ShellCommand, runner: ScriptFormat, flags: dict[str, Any]
) -> Iterator[Invocation]:
    """`tox -e lint,docs` and `nox -s lint docs`."""
    texts = [word.text for word in command.words]
    if any(text.partition("=")[0] in flags["opaque"] for text in texts):
        return
    is_name = False
    for word in command.words[: texts.index("--") if "--" in texts else None]:
        if word.text.startswith("-"):
            is_name = word.text in flags["names"]
        elif is_name and not word.is_output:
            for part in re.finditer("[^,]+", word.text):
                if _NAME.fullmatch(part[0]) and "{" not in word.text:
                    name = Word(part[0], word.start + part.start())
                    yield Invocation(command, runner, name, command.folder)
            is_name = bool(flags.get("several"))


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
