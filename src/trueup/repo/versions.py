"""Every text that a folder's files have had, in three calls of git however many they are."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from trueup.model import Source, UnreadableError
from trueup.repo.git import Git
from trueup.repo.history import PENDING, History
from trueup.repo.repository import Repository
from trueup.repo.tree import MAX_FILE_BYTES

MAX_COMMITS = 300


@dataclass(frozen=True)
class Version:
    source: Source
    # The commit that replaced or removed it. `PENDING` for the newest committed text.
    ended_by: str


def versions_under(repo: Repository, history: History, folder: str) -> Iterator[Version]:
    """Versions of the files in a folder, newest first, from its last `MAX_COMMITS` commits."""
    commits = history.commits_touching(folder, limit=MAX_COMMITS)
    if not repo.git or not commits:
        return
    if repo.is_shallow:
        repo.note(f"This clone is shallow, so earlier versions of `{folder}` were not all read.")
    for path, blob, commit in _blobs(repo.git, commits, f":(literal){folder}"):
        if (data := repo.git.read_object(blob, MAX_FILE_BYTES)) is not None:
            with suppress(UnreadableError):
                yield Version(Source.decode(path, data), commit)


def _blobs(git: Git, commits: list[str], pathspec: str) -> Iterator[tuple[str, str, str]]:
    for record in git.run("ls-tree", "-r", "-z", commits[0], "--", pathspec).split("\0")[:-1]:
        description, _, path = record.partition("\t")
        yield path, description.split()[2], PENDING
    options = ("--no-walk=unsorted", "--raw", "--no-renames", "--no-abbrev", "--diff-filter=DM")
    log = git.run("log", *options, "-z", "--format=%x01%H", *commits, "--", pathspec)
    for entry in log.split("\x01")[1:]:
        commit, *fields = entry.split("\0")
        for header, path in zip(fields[::2], fields[1::2], strict=False):
            yield path, header.split()[2], commit
