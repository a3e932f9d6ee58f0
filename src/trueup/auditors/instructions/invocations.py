"""Which script, target, recipe or task a command line asks for."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from trueup.auditors.instructions.shell import Command, Word
from trueup.facts import scripts
from trueup.facts.scripts import Reader, Scripts
from trueup.model import Source
from trueup.repo.tree import join


@dataclass(frozen=True)
class Runner:
    noun: str
    files: tuple[str, ...]
    read: Callable[[Source, Reader], Scripts]
    # Flags that name the folder to run in.
    folder_flags: tuple[str, ...]
    # Other flags that take a value.
    value_flags: tuple[str, ...] = ()
    # Flags after which the manifest is unknown, or a missing name is no error.
    opaque_flags: tuple[str, ...] = ()


_TASKFILES = tuple(
    f"{t}askfile{d}.{e}" for t in "Tt" for d in ("", ".dist") for e in ("yml", "yaml")
)
PACKAGE = Runner(
    "script",
    ("package.json",),
    scripts.read_package,
    ("-C", "--dir", "--prefix", "--cwd"),
    ("--filter", "-F", "--workspace", "-w", "--loglevel", "--reporter", "--omit", "--tag"),
    ("--if-present", "-g", "--global"),
)
RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), PACKAGE),
    "make": Runner(
        "target",
        ("GNUmakefile", "makefile", "Makefile"),
        scripts.read_makefile,
        ("-C", "--directory"),
        ("-I", "-o", "-W"),
        ("-f", "--file"),
    ),
    "just": Runner(
        "recipe",
        ("justfile", "Justfile", ".justfile", "JUSTFILE"),
        scripts.read_justfile,
        ("-d", "--working-directory"),
        ("--shell", "--color"),
        ("-f", "--justfile", "-g", "--set", "--list", "-l", "--evaluate", "--completions"),
    ),
    "task": Runner(
        "task",
        _TASKFILES,
        scripts.read_taskfile,
        ("-d", "--dir"),
        ("-o", "--output"),
        ("-t", "--taskfile", "-g", "--global", "--completion"),
    ),
}
# What each package manager does itself, whatever scripts there are.
_EVERY_MANAGER = "add audit bin cache config create exec help i info init install link pack publish"
_BUILT_IN = {
    program: frozenset(f"{_EVERY_MANAGER} outdated remove unlink version why {words}".split())
    for program, words in {
        "npm": """access adduser bugs c ci cit clean-install completion ddp dedupe deprecate diff
            dist-tag docs doctor edit explain explore find-dupes fund get ic in install-test it la
            list ll ln login logout ls org owner ping pkg prefix profile prune query r rb rebuild
            repo restart rm root s sbom se search set show shrinkwrap star t team token trust un
            uninstall unpublish up update upgrade v view whoami x""",
        "pnpm": """approve-builds ci dedupe deploy dlx docs doctor env fetch import licenses list ln
            login ls patch prune rb rebuild rm root self-update setup store t un uninstall up update
            upgrade view whoami""",
        "yarn": """check dedupe dlx explain global import licenses list login node npm patch plugin
            rebuild set up upgrade upgrade-interactive workspaces""",
        "bun": "a build ci patch pm repl rm test update upgrade x",
    }.items()
}
# The scripts that npm runs without `run`.
_NPM_SHORTHANDS = ("test", "start", "stop")
_NAME = re.compile(r"[A-Za-z_][\w:./-]*(?<![:./])")


@dataclass(frozen=True)
class Invocation:
    command: Command
    runner: Runner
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
        if self.has_run:
            return name
        is_taken = (
            name not in _NPM_SHORTHANDS
            if self.program == "npm"
            else name in _BUILT_IN[self.program]
        )
        return f"run {name}" if is_taken else name


def invocations_of(command: Command) -> Iterator[Invocation]:
    program, *rest = command.words
    if not (runner := RUNNERS.get(program.text)):
        return
    folder, package = command.folder, None
    names: list[Word] = []
    words = iter(rest)
    for word in words:
        flag, equals, value = word.text.partition("=")
        if word.text == "--" or word.is_output:
            break
        if flag in runner.opaque_flags:
            return
        if flag == "-w" and program.text == "pnpm":
            package = "*"
        elif flag in (*runner.folder_flags, *runner.value_flags):
            value = value if equals else next(words, word).text
            if flag in runner.folder_flags:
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
    command: Command, names: list[Word], folder: str, package: str | None
) -> Iterator[Invocation]:
    program = command.words[0].text
    if len(names) > 2 and names[0].text == "workspace":
        package, names = names[1].text, names[2:]
    has_run = len(names) > 1 and names[0].text in ("run", "run-script")
    if (
        not names
        or not _NAME.fullmatch((name := names[has_run]).text)
        or name.text in ("run", "env")
    ):
        return
    # After a flag that isn't known here, the word may be that flag's value.
    before = command.words[command.words.index(name) - 1].text
    is_a_value = program == "npm" and before.startswith("--") and "=" not in before
    if has_run or not (name.text in _BUILT_IN[program] or is_a_value):
        yield Invocation(command, PACKAGE, name, folder, package, has_run)
