"""Which script, target, recipe or task a command line asks for."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from trueup.auditors.instructions import manifests
from trueup.auditors.instructions.manifests import Manifest, Reader
from trueup.auditors.instructions.shell import Command, Word
from trueup.model import Source
from trueup.repo.tree import join


@dataclass(frozen=True)
class Runner:
    noun: str
    files: tuple[str, ...]
    read: Callable[[Source, Reader], Manifest]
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
    manifests.read_package,
    ("-C", "--dir", "--prefix", "--cwd"),
    ("--filter", "-F", "--workspace", "-w", "--loglevel", "--reporter"),
    ("--if-present", "-g", "--global"),
)
RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), PACKAGE),
    "make": Runner(
        "target",
        ("GNUmakefile", "makefile", "Makefile"),
        manifests.read_makefile,
        ("-C", "--directory"),
        ("-I", "-o", "-W"),
        ("-f", "--file"),
    ),
    "just": Runner(
        "recipe",
        ("justfile", "Justfile", ".justfile", "JUSTFILE"),
        manifests.read_justfile,
        ("-d", "--working-directory"),
        ("--shell", "--color"),
        ("-f", "--justfile", "-g", "--set", "--list", "-l", "--evaluate", "--completions"),
    ),
    "task": Runner(
        "task",
        _TASKFILES,
        manifests.read_taskfile,
        ("-d", "--dir"),
        ("-o", "--output"),
        ("-t", "--taskfile", "-g", "--global", "--completion"),
    ),
}
# What the package managers do themselves, whatever scripts there are.
_BUILT_IN = frozenset(
    """
    access add adduser approve-builds audit bin bugs cache ci cit clean-install completion
    config create dedupe deploy deprecate diff dist-tag dlx docs doctor edit env exec explain
    explore fetch find-dupes fund get help i import info init install install-test it licenses
    link list ll ln login logout ls org outdated owner pack patch ping pkg plugin pm prefix
    profile prune publish query rebuild remove repo restart rm root sbom search set setup show
    shrinkwrap stage star store team token trust un uninstall unlink unpublish up update upgrade
    version view whoami why workspaces x
    """.split()
)
_NAME = re.compile(r"[A-Za-z_][\w:.-]*(?<![:.])")


@dataclass(frozen=True)
class Invocation:
    command: Command
    runner: Runner
    name: Word
    folder: str = ""
    # The workspace package that it names; "*" for a choice of several.
    package: str | None = None
    # Without `run`, a package manager also starts installed programs of that name.
    may_be_program: bool = False
    # npm, unlike the others, needs `run` before most scripts.
    lacks_run: bool = False

    @property
    def start(self) -> int:
        return self.command.words[0].start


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
    elif command.certain or len(names) == 1:
        for name in names if program.text == "make" else names[:1]:
            if _NAME.fullmatch(name.text):
                yield Invocation(command, runner, name, folder)


def _package_script(
    command: Command, names: list[Word], folder: str, package: str | None
) -> Iterator[Invocation]:
    program = command.words[0].text
    if len(names) > 2 and names[0].text == "workspace":
        package, names = names[1].text, names[2:]
    explicit = len(names) > 1 and names[0].text in ("run", "run-script")
    if not names or not _NAME.fullmatch((name := names[explicit]).text) or name.text == "run":
        return
    if not explicit and (
        name.text in _BUILT_IN or (program, name.text) in {("bun", "test"), ("bun", "build")}
    ):
        return
    lacks_run = (
        program == "npm" and not explicit and name.text not in ("test", "t", "start", "stop")
    )
    may_be_program = not explicit or program in ("yarn", "bun")
    yield Invocation(command, PACKAGE, name, folder, package, may_be_program, lacks_run)
