"""Any program: the prompt on its standard input, the answer on its standard output."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass

from trueup.model import TrueupError
from trueup.model.backend import CallError, Question, Reply, SetupError
from trueup.repo.programs import find_program, trusted_path
from trueup.services.models import ModelOptions
from trueup.services.models.process_pool import ProcessPool

# What sh and cmd.exe answer when they can't find or start the program.
_NOT_STARTED = (126, 127, 9009)
_PATH_LIKE = re.compile(r"(?<!\S)[\w-]*[./\\][\w./\\-]+(?!\S)")


@dataclass(frozen=True)
class CommandBackend:
    line: str
    model: str
    pool: ProcessPool

    @property
    def identity(self) -> str:
        return f"command {self.line} {self.model}"

    def ask(self, question: Question) -> Reply:
        ended = self.pool.run(self.line, question.text)
        if ended.status in _NOT_STARTED:
            raise SetupError(f"--command did not start: {ended.complaint}")
        if ended.status:
            raise CallError(f"the command exited with status {ended.status}: {ended.complaint}")
        return Reply(ended.out, self.model)

    def close(self) -> None:
        self.pool.close()


def connect(options: ModelOptions, environment: Mapping[str, str]) -> CommandBackend:
    if not options.command or not options.command.strip():
        raise TrueupError("`--backend command` needs --command CMD, or TRUEUP_COMMAND")
    path = trusted_path(environment)
    line = _PATH_LIKE.sub(lambda word: _anchored(word, path), options.command)
    pool = ProcessPool({**environment, "PATH": path}, options.timeout)
    # The line may hold a key, so it never stands in for the model's name in a record.
    return CommandBackend(line, options.model or "command", pool)


def _anchored(word: re.Match[str], search_path: str) -> str:
    """The command runs in an empty folder, so a file that it names needs its full path."""
    if os.path.isabs(word[0]) or not os.path.isfile(word[0]) or _is_program(word, search_path):
        return word[0]
    path = os.path.abspath(word[0])
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)


def _is_program(word: re.Match[str], search_path: str) -> bool:
    """A bare name such as `python3.12` is the PATH's, though the current folder has such a file."""
    if os.path.dirname(word[0]):
        return False
    starts_a_command = word.string[: word.start()].rstrip()[-1:] in ("", ";", "&", "|", "(")
    return starts_a_command or bool(find_program(word[0], search_path, ("", ".exe", ".cmd")))
