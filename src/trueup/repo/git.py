"""Running git, so that the audited repository can't make it run anything else."""

from __future__ import annotations

import atexit
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from io import BytesIO
from typing import IO

from trueup.model import TrueupError
from trueup.repo.programs import find_program, trusted_path

# With these a repository's configuration names no program, which makes trusting its owner safe.
_SETTINGS = (
    "safe.directory=*",
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",
    "log.follow=false",
    "diff.relative=false",
    "grep.fullName=true",
    "color.ui=false",
    "submodule.recurse=false",
    # By default git maps whole packs into memory.
    "core.packedGitLimit=48m",
    "core.packedGitWindowSize=16m",
)
# An empty list of protocols keeps a partial clone from fetching what it lacks.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_PLAIN = {"LC_ALL": "C", "GIT_FLUSH": "0", "GIT_OPTIONAL_LOCKS": "0"}
# Some front ends set these for their hooks. They would change what trueup's own paths mean.
_PATHSPEC_MODES = {f"GIT_{mode}_PATHSPECS": "0" for mode in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}
# The id of the empty file, under SHA-1 and SHA-256.
EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)
# What `git rev-parse --local-env-vars` prints: these tie git to the repository of a running hook.
_LOCAL_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        "ALTERNATE_OBJECT_DIRECTORIES",
        "COMMON_DIR",
        "CONFIG",
        "CONFIG_COUNT",
        "CONFIG_PARAMETERS",
        "DIR",
        "GRAFT_FILE",
        "IMPLICIT_WORK_TREE",
        "INDEX_FILE",
        "INTERNAL_SUPER_PREFIX",
        "NO_REPLACE_OBJECTS",
        "OBJECT_DIRECTORY",
        "PREFIX",
        "REPLACE_REF_BASE",
        "SHALLOW_FILE",
        "WORK_TREE",
    )
)
_FEW_OBJECTS = 30


class GitError(TrueupError):
    """A git command failed."""


def detached_environment() -> dict[str, str]:
    """The environment for another repository or a child tool, without a hook's git variables."""
    return {name: value for name, value in os.environ.items() if name not in _LOCAL_VARIABLES}


def config_variables(
    environment: Mapping[str, str], settings: Sequence[tuple[str, str]]
) -> dict[str, str]:
    """Variables that add to git's configuration, which keeps values off the command line."""
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def decode(output: bytes) -> str:
    return output.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _file_with(text: str) -> IO[bytes] | None:
    """A temporary file, or None where nothing may be written, as in an agent's sandbox."""
    from tempfile import TemporaryFile

    with suppress(OSError), ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        file.write(encode(text))
        file.seek(0)
        on_failure.pop_all()
        return file
    return None


class Job:
    """A command that runs beside Python.

    It writes to a file. A pipe would stall it until a thread had its turn to read. Without a file,
    or once it is closed, it runs when its output is asked for.
    """

    def __init__(self, git: Git, args: Sequence[str], stdin: str) -> None:
        self._git, self._args, self._stdin = git, args, stdin
        self._failure: GitError | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._output: IO[bytes] | None = None
        if source := _file_with(stdin):
            with source:
                if output := _file_with(""):
                    self._output = output
                    self._process = git.start(args, source=source, output=output)

    def output(self) -> IO[bytes]:
        """Wait for the command, and give what it wrote, from the start."""
        if self._process and self._process.returncode is None:
            try:
                self._git.finish(self._process)
            except GitError:  # The file's disk may be full.
                self.close()
        if self._failure:
            raise self._failure
        if not self._output:
            try:
                self._output = BytesIO(encode(self._git.run(*self._args, stdin=self._stdin)))
            except GitError as error:
                self._failure = error
                raise
        self._output.seek(0)
        return self._output

    def text(self) -> str:
        return decode(self.output().read())

    def close(self) -> None:
        if self._process and self._output:
            with self._process, self._output:
                self._process.kill()
        self._process = self._output = None


# Those with a helper process that is still running.
_busy: set[Git] = set()


@atexit.register
def close_all() -> None:
    """End the helper processes. A later question starts its own again."""
    for git in list(_busy):
        git.close()


class Git:
    def __init__(self, folder: str, environment: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.environment = dict(os.environ if environment is None else environment)
        # A CI job may lift this, to fetch what its checkout lacks.
        self.network: Mapping[str, str] = _OFFLINE
        self._background: list[Job] = []
        self._helpers: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    @classmethod
    def of_bare(cls, folder: str) -> Git:
        """Naming the folder keeps git from taking the settings of a repository around it."""
        return cls(folder, detached_environment() | {"GIT_DIR": folder})

    @cached_property
    def _program(self) -> str:
        if program := find_program("git", trusted_path(self.environment, self.folder)):
            return program
        raise FileNotFoundError("git")

    def start(
        self,
        args: Sequence[str],
        *,
        source: IO[bytes] | int = subprocess.PIPE,
        output: IO[bytes] | int = subprocess.PIPE,
        errors: int = subprocess.PIPE,
        extra: Mapping[str, str] = {},
        own_session: bool = False,
    ) -> subprocess.Popen[bytes]:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            return subprocess.Popen(
                [self._program, "--no-pager", *settings, *args],
                cwd=self.folder,
                env={**self.environment, **self.network, **_PLAIN, **_PATHSPEC_MODES, **extra},
                stdin=source,
                stdout=output,
                stderr=errors,
                start_new_session=own_session,
            )
        except FileNotFoundError as error:
            raise GitError(
                "git is not installed; install it, or put it on PATH, outside the repository"
            ) from error

    def finish(
        self, process: subprocess.Popen[bytes], stdin: str = "", accept: tuple[int, ...] = (0,)
    ) -> str:
        output, errors = process.communicate(encode(stdin))
        if process.returncode not in accept:
            lines = decode(errors).strip().splitlines() or [f"exit status {process.returncode}"]
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
            raise GitError(f"git failed in {self.folder}: {cause.removeprefix('fatal: ')}")
        return decode(output or b"")

    def run(
        self,
        *args: str,
        stdin: str = "",
        accept: tuple[int, ...] = (0,),
        extra: Mapping[str, str] = {},
    ) -> str:
        return self.finish(self.start(args, extra=extra), stdin, accept)

    def in_background(self, *args: str, stdin: str = "") -> Job:
        """Start a command. If nobody waits for it, `close` ends it."""
        self._background.append(job := Job(self, args, stdin))
        _busy.add(self)
        return job

    def attempt(self, *args: str) -> str | None:
        """The trimmed output, or None if the command fails."""
        try:
            return self.run(*args).strip()
        except GitError:
            return None

    @cached_property
    def filters_off(self) -> list[tuple[str, str]]:
        """Settings that turn off the filters, which git runs as it reads or writes a work tree."""
        listed = self.run(
            "config", "-z", "--name-only", "--get-regexp", r"^filter\.", accept=(0, 1)
        )
        drivers = {name.rpartition(".")[0] for name in listed.split("\0") if name}
        keys = "clean", "smudge", "process", "required"
        return [(f"{driver}.{key}", "") for driver in drivers for key in keys]

    @cached_property
    def without_filters(self) -> dict[str, str]:
        """The same, as variables."""
        return config_variables({**self.environment, **self.network}, self.filters_off)

    def object_size(self, name: str) -> int | None:
        """The size of an object, or None if this clone lacks it."""
        header = self._ask(("cat-file", "--batch-check"), name)
        return int(header[2]) if header else None

    def read_object(self, name: str, limit: int) -> bytes | None:
        """The content of an object. One that is past `limit` is cut to one byte more than it."""
        command = ("cat-file", "--batch")
        if not (header := self._ask(command, name)):
            return None
        size, replies = int(header[2]), self._helpers[command].stdout
        assert replies
        if size <= limit:
            return replies.read(size + 1)[:-1]
        start = replies.read(limit + 1)
        self._stop(command)
        return start

    def read_objects(self, names: Sequence[str], limit: int) -> Iterator[bytes | None]:
        """As `read_object`, for many. Git reads on while the caller works on each."""
        done = 0
        if len(names) > _FEW_OBJECTS and (source := _file_with("\n".join(names) + "\n")):
            with source:
                command = "cat-file", "--batch", "--buffer"
                process = self.start(command, source=source, errors=subprocess.DEVNULL)
            with process:
                assert process.stdout
                try:
                    while len(header := process.stdout.readline().split()) == 3:
                        size = int(header[2])
                        if size > limit or len(data := process.stdout.read(size + 1)) <= size:
                            break
                        done += 1
                        yield data[:-1]
                finally:
                    process.kill()
        # From the first that is missing or too large, they are asked for one by one.
        for name in names[done:]:
            yield self.read_object(name, limit)

    def ignores(self, path: str) -> bool:
        command = ("check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
        reply = self._fields(command, f"./{path}", 4)
        # A blank line in a CRLF .gitignore shows up as a pattern that matches every folder.
        pattern = reply[2].strip() if reply else b""
        return bool(pattern) and not pattern.startswith(b"!")

    def is_filtered(self, path: str) -> bool:
        """Whether git stores the file through a filter, such as LFS or git-crypt."""
        reply = self._fields(("check-attr", "--stdin", "-z", "filter"), f"./{path}", 3)
        return bool(reply) and reply[2] not in (b"unspecified", b"unset")

    def _fields(self, command: tuple[str, ...], request: str, count: int) -> list[bytes]:
        replies = self._send(command, f"{request}\0").stdout
        assert replies
        reply = b""
        while reply.count(b"\0") < count:
            if not (chunk := os.read(replies.fileno(), 4096)):
                self._stop(command)
                return []
            reply += chunk
        return reply.split(b"\0")

    def close(self) -> None:
        for command in list(self._helpers):
            self._stop(command)
        while self._background:
            self._background.pop().close()
        _busy.discard(self)

    def _ask(self, command: tuple[str, ...], name: str) -> list[bytes] | None:
        if "\n" in name:
            return None
        replies = self._send(command, f"{name}\n").stdout
        assert replies
        header = replies.readline().split()
        if not header:
            self._stop(command)
        return header if len(header) == 3 and header[2].isdigit() else None

    def _send(self, command: tuple[str, ...], request: str) -> subprocess.Popen[bytes]:
        """Write to a git process that stays alive, which is far cheaper than one a question."""
        if command not in self._helpers:
            _busy.add(self)
            flushing = {"GIT_FLUSH": "1"}
            self._helpers[command] = self.start(command, errors=subprocess.DEVNULL, extra=flushing)
        process = self._helpers[command]
        assert process.stdin
        with suppress(OSError):  # The reader sees that it ended.
            process.stdin.write(encode(request))
            process.stdin.flush()
        return process

    def _stop(self, command: tuple[str, ...]) -> None:
        with suppress(OSError), self._helpers.pop(command) as process:
            process.kill()
