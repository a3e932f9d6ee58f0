"""Fetching many repositories into the cache: in full, or only the files that a rule pack reads.

A clone is kept under its commit and never changed, so runs that share the cache can't disturb each
other, and a repository that hasn't moved costs one `git ls-remote`.
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, closing, suppress
from functools import partial
from hashlib import sha256
from typing import Self

from trueup.model import TrueupError
from trueup.repo.checkout import MAX_VERSIONS
from trueup.repo.git import Git, encode
from trueup.repo.git_trees import CommitTree
from trueup.repo.stored_clones import FLEET, HOSTS, clones_folder, shelf_of, without_credentials
from trueup.services.full_clones import check_out, discard_if_damaged
from trueup.services.remote_git import FETCH, end_running, find_tip, prune, remove_folder, run_git
from trueup.text.globs import compile_glob, is_glob

# A clone of an earlier commit is kept this long, as another run may still be reading it.
GRACE_SECONDS = 24 * 3600
# Members of one host name different commits of it, and their hooks never fetch.
HOST_SECONDS = 90 * 24 * 3600
_MAX_LINKS = 1000
_FILTER = "--filter=blob:none"

# Takes the number of repositories, and gives a function to call as each is done.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]


class Clones:
    def __init__(self, jobs: int, progress: Progress) -> None:
        self._jobs = jobs
        self._progress = progress
        self.folder = clones_folder()
        self._is_temporary = False

    def __enter__(self) -> Self:
        with suppress(OSError):
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
        if not (os.path.isdir(self.folder) and os.access(self.folder, os.W_OK)):
            self.folder, self._is_temporary = (
                os.path.realpath(tempfile.mkdtemp(prefix="trueup-")),
                True,
            )
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_temporary:
            remove_folder(self.folder)

    def fetch(
        self, urls: Sequence[str], files: Sequence[str], past_of: Mapping[str, Sequence[str]]
    ) -> dict[str, str | TrueupError]:
        """For each URL, a bare clone that has `files`, and the past of those in `past_of`."""
        return self._each(urls, lambda url: self._clone(url, files, past_of.get(url, ())))

    def check_out(self, urls: Sequence[str]) -> dict[str, str | TrueupError]:
        """For each URL, a work tree with the whole history."""
        return self._each(urls, self._check_out)

    def fetch_host(self, url: str, commit: str) -> str:
        return fetch_host(url, commit, folder=self.folder)

    def _check_out(self, location: str) -> str:
        url, _, name = location.partition("#")
        ref, tip = find_tip(url, name, self.folder)
        shelf = shelf_of(self.folder, FLEET, location)
        return _repaired(shelf, partial(check_out, shelf, url, ref, tip, GRACE_SECONDS))

    def _each(
        self, urls: Sequence[str], clone: Callable[[str], str]
    ) -> dict[str, str | TrueupError]:
        results: dict[str, str | TrueupError] = {}
        if not urls:
            return results
        pool = ThreadPoolExecutor(self._jobs)
        try:
            jobs = {pool.submit(clone, url): url for url in dict.fromkeys(urls)}
            with self._progress(len(jobs)) as advance:
                for job in as_completed(jobs):
                    try:
                        results[jobs[job]] = job.result()
                    except (TrueupError, OSError) as error:
                        cause = f"fetching `{jobs[job]}` failed: {error}"
                        results[jobs[job]] = TrueupError(without_credentials(cause))
                    advance()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            end_running()
        return results

    def _clone(self, location: str, files: Sequence[str], past_of: Sequence[str]) -> str:
        url, _, ref = location.partition("#")
        ref, commit = find_tip(url, ref, self.folder)
        wanted = "\0".join([location, *files, "", *past_of])
        shelf = os.path.join(self.folder, sha256(encode(wanted)).hexdigest()[:24])
        folder = os.path.join(shelf, commit)
        if os.path.isdir(folder):
            with suppress(TrueupError):
                if not _lacking(folder, files, past_of):
                    return folder
            remove_folder(folder)
        os.makedirs(shelf, exist_ok=True)
        draft = tempfile.mkdtemp(dir=shelf, prefix="draft-")
        try:
            _build(draft, url, ref, files, past_of)
            with suppress(OSError):  # Another run was first, with the same content.
                os.rename(draft, folder)
        finally:
            remove_folder(draft)
        prune(shelf, {folder}, GRACE_SECONDS)
        return folder


def fetch_host(
    url: str, commit: str, *, folder: str | None = None, login: Sequence[tuple[str, str]] = ()
) -> str:
    """The folder of a host at the commit that a member names, with its history."""
    shelf = shelf_of(folder or clones_folder(), HOSTS, url)
    try:
        return _repaired(shelf, partial(check_out, shelf, url, commit, commit, HOST_SECONDS, login))
    except (TrueupError, OSError) as error:
        raise TrueupError(without_credentials(f"fetching it failed: {error}")) from error


def _repaired(shelf: str, attempt: Callable[[], str]) -> str:
    try:
        return attempt()
    except TrueupError:
        if not discard_if_damaged(shelf):
            raise
    return attempt()


def _build(folder: str, url: str, ref: str, files: Sequence[str], past_of: Sequence[str]) -> None:
    _start_afresh(folder, url)
    # Even where the past is wanted this comes first, as it is what a plain web server refuses
    # outright. Asked only to filter, git would start fetch within fetch there, without end.
    try:
        run_git(folder, *FETCH, _FILTER, "--depth=1", "origin", ref)
    except TrueupError as error:
        if "dumb http" not in str(error):
            raise
        _start_afresh(folder, url)
        run_git(folder, *FETCH, "origin", ref)
    if past_of and os.path.exists(os.path.join(folder, "shallow")):
        run_git(folder, *FETCH, _FILTER, "--unshallow", "origin", ref)
    run_git(folder, "update-ref", "--no-deref", "HEAD", "FETCH_HEAD^{commit}")
    # A second round brings the files that links lead to.
    for _ in range(2):
        if lacking := _lacking(folder, files, past_of):
            by_id = ("-c", "fetch.negotiationAlgorithm=noop", *FETCH, _FILTER, "--stdin", "origin")
            run_git(folder, *by_id, stdin="".join(f"{each}\n" for each in sorted(lacking)))
    # The URL may hold a token, which has no place in a cache.
    run_git(folder, "config", "--unset", "remote.origin.url")
    with suppress(OSError):
        os.remove(os.path.join(folder, "FETCH_HEAD"))


def _start_afresh(folder: str, url: str) -> None:
    remove_folder(folder)
    os.mkdir(folder, 0o700)
    run_git(folder, "init", "--quiet", "--bare", "--template=")
    run_git(folder, "remote", "add", "--", "origin", url)
    if url.startswith("file:"):
        # Hosting services filter on request, and a repository on disk only when told to.
        server = (
            "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"
        )
        run_git(folder, "config", "remote.origin.uploadpack", server)


def _lacking(folder: str, files: Sequence[str], past_of: Sequence[str]) -> set[str]:
    """The ids of the contents that an audit would read and the clone doesn't have."""
    with closing(Git.of_bare(folder)) as git:
        tree = CommitTree(git, "HEAD")
        objects = git.run("rev-list", "--objects", "--missing=print", "HEAD").splitlines()
        absent = {line[1:] for line in objects if line.startswith("?")}
        links = [path for path in tree.paths if tree.is_link(path)][:_MAX_LINKS]
        wanted = {tree.entries[path].split()[1] for path in links}
        # Asking a link for its target fails while the link itself is absent.
        resolve = (lambda path: path) if wanted & absent else tree.resolve
        paths = {resolve(path) or path for path in _matching([*files, *past_of], tree.paths)}
        wanted |= {tree.entries[path].split()[1] for path in paths if path in tree.entries}
        for path in {resolve(path) or path for path in _matching(past_of, tree.paths)}:
            log = ("log", f"--max-count={MAX_VERSIONS}", "--raw", "--no-abbrev", "--no-renames")
            changes = git.run(*log, "-m", "--format=", "HEAD", "--", f":(literal){path}")
            wanted |= {line.split()[3] for line in changes.splitlines() if line.startswith(":")}
        return wanted & absent


def _matching(patterns: Iterable[str], paths: Sequence[str]) -> Iterable[str]:
    for pattern in patterns:
        yield from filter(compile_glob(pattern).match, paths) if is_glob(pattern) else [pattern]
