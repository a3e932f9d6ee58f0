"""Real git repositories, and trueup run on them."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest

from trueup.cli.main import main
from trueup.repo.git import close_all

ROOT = Path(__file__).parent.parent
# Runs this checkout's trueup in a process of its own.
COMMAND = [sys.executable, "-m", "trueup"]


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)


def trueup(*args):
    """Run the command line in this process."""
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(err):
            status = main([str(arg) for arg in args])
    except SystemExit as stop:
        status = stop.code
    finally:
        close_all()
    out.flush()
    return Result(status, out.buffer.getvalue().decode(), err.getvalue())


class Project:
    def __init__(self, path, git=True):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q", "-b", "main")

    def git(self, *args, stdin=None):
        return self.output(*args, stdin=stdin).strip()

    def output(self, *args, stdin=None):
        command = ["git", *map(str, args)]
        done = subprocess.run(command, cwd=self.path, input=stdin, capture_output=True)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout.decode(errors="replace")

    def write(self, files):
        """Write text or bytes exactly as given. None removes the file."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def stage(self, files=None):
        self.write(files or {})
        self.git("add", "-A")

    def commit(self, files=None, message="Change"):
        self.stage(files)
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def move(self, old, new):
        (self.path / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("mv", old, new)

    def apply(self, patch):
        self.git("apply", "--whitespace=nowarn", stdin=patch.encode())

    def clone(self, path, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), path)
        return Project(path, git=False)

    def run(self, *args):
        return trueup("-C", self.path, *args)

    def report(self, *args):
        return self.run(*args, "--format", "json").json

    def findings(self, *args):
        return self.report(*args)["findings"]

    def found(self, *args):
        """Each finding as its rule's short name and its subject."""
        return [(f["rule"].partition("/")[2], f["subject"]) for f in self.findings(*args)]

    def mend(self, *args):
        """Apply every patch that trueup proposes."""
        self.apply(self.run(*args, "--format", "patch").out)


def shared_file(name):
    """A file of the reference material, which is not part of this repository."""
    folder = os.environ.get("TRUEUP_SHARED")
    if not folder:
        pytest.skip("TRUEUP_SHARED is not set")
    return Path(folder) / name


def program(name):
    """The path of a program that a test drives."""
    search = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return shutil.which(name, path=search) or pytest.skip(f"{name} is not installed")
