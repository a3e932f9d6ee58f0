"""Bare clones that hold only the files that an audit reads.

A clone is kept under its commit and never changed, so runs that share the cache can't disturb each
other, and a repository that hasn't moved costs one `git ls-remote`.
"""

import os
import re
import shutil
import stat
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, closing, suppress
from hashlib import sha256
from pathlib import Path
from typing import Self

from trueup.model import TrueupError
from trueup.repo.cache import cache_folder
from trueup.repo.checkout import MAX_VERSIONS
from trueup.repo.git import Git, decode, encode
from trueup.repo.git_trees import CommitTree
from trueup.services.processes import end_process
from trueup.text.globs import compile_glob, is_glob

TIMEOUT_SECONDS = 300
# A clone of an earlier commit is kept this long, as another run may still be reading it.
GRACE_SECONDS = 24 * 3600
_MAX_LINKS = 1000
# No `ext::` and no remote helper: a URL must not choose a program.
_NETWORK = {
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GIT_NO_LAZY_FETCH": "1",
}
_SETTINGS = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
_FILTER = "--filter=blob:none"

# Takes the number of repositories, and gives a function to call as each is done.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]

_running: set[subprocess.Popen[bytes]] = set()


class Clones:
    def __init__(self, jobs: int, progress: Progress) -> None:
        self._jobs = jobs
        self._progress = progress
        self._folder = os.path.abspath(os.path.join(cache_folder(), "clones"))
        self._is_temporary = False

    def __enter__(self) -> Self:
        with suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
        if not (os.path.isdir(self._folder) and os.access(self._folder, os.W_OK)):
            self._folder, self._is_temporary = tempfile.mkdtemp(prefix="trueup-"), True
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_temporary:
            _remove(self._folder)

    def fetch(
        self, urls: Sequence[str], files: Sequence[str], past_of: Mapping[str, Sequence[str]]
    ) -> dict[str, str | TrueupError]:
        results: dict[str, str | TrueupError] = {}
        if not urls:
            return results
        pool = ThreadPoolExecutor(self._jobs)
        try:
            jobs = {
                pool.submit(self._clone, url, files, past_of.get(url, ())): url
                for url in dict.fromkeys(urls)
            }
            with self._progress(len(jobs)) as advance:
                for job in as_completed(jobs):
                    try:
                        results[jobs[job]] = job.result()
                    except (TrueupError, OSError) as error:
                        cause = f"fetching `{jobs[job]}` failed: {error}"
                        results[jobs[job]] = TrueupError(re.sub(r"(?<=://)[^/@\s]*@", "", cause))
                    advance()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            # Ctrl-C doesn't reach a process in a session of its own.
            for process in list(_running):
                end_process(process)
        return results

    def _clone(self, location: str, files: Sequence[str], past_of: Sequence[str]) -> str:
        url, _, ref = location.partition("#")
        ref, commit = _tip(url, ref, self._folder)
        wanted = "\0".join([location, *files, "", *past_of])
        shelf = os.path.join(self._folder, sha256(encode(wanted)).hexdigest()[:24])
        folder = os.path.join(shelf, commit)
        if os.path.isdir(folder):
            with suppress(TrueupError):
                if not _lacking(folder, files, past_of):
                    return folder
            _remove(folder)
        os.makedirs(shelf, exist_ok=True)
        draft = tempfile.mkdtemp(dir=shelf, prefix="draft-")
        try:
            _build(draft, url, ref, files, past_of)
            with suppress(OSError):  # Another run was first, with the same content.
                os.rename(draft, folder)
        finally:
            _remove(draft)
        _prune(shelf, folder)
        return folder


def _tip(url: str, name: str, folder: str) -> tuple[str, str]:
    """The full name of a branch or a tag, or else HEAD, and its commit."""
    wanted = [f"refs/heads/{name}", f"refs/tags/{name}"] if name else ["HEAD"]
    lines = _git(folder, "ls-remote", "--", url, *wanted, is_clone=False).splitlines()
    tips = {ref: commit for commit, _, ref in (line.partition("\t") for line in lines)}
    for ref in wanted:
        if re.fullmatch(r"[0-9a-f]{40,64}", tips.get(ref, "")):
            return ref, tips[ref]
    raise TrueupError(f"it has no branch or tag `{name}`" if name else "it has no commit")


def _build(folder: str, url: str, ref: str, files: Sequence[str], past_of: Sequence[str]) -> None:
    _start_afresh(folder, url)
    # Even where the past is wanted this comes first, as it is what a plain web server refuses
    # outright. Asked only to filter, git would start fetch within fetch there, without end.
    try:
        _git(folder, *_FETCH, _FILTER, "--depth=1", "origin", ref)
    except TrueupError as error:
        if "dumb http" not in str(error):
            raise
        _start_afresh(folder, url)
        _git(folder, *_FETCH, "origin", ref)
    if past_of and os.path.exists(os.path.join(folder, "shallow")):
        _git(folder, *_FETCH, _FILTER, "--unshallow", "origin", ref)
    _git(folder, "update-ref", "--no-deref", "HEAD", "FETCH_HEAD^{commit}")
    # A second round brings the files that links lead to.
    for _ in range(2):
        if lacking := _lacking(folder, files, past_of):
            by_id = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, _FILTER, "--stdin", "origin")
            _git(folder, *by_id, stdin="".join(f"{each}\n" for each in sorted(lacking)))
    # The URL may hold a token, which has no place in a cache.
    _git(folder, "config", "--unset", "remote.origin.url")
    with suppress(OSError):
        os.remove(os.path.join(folder, "FETCH_HEAD"))


def _start_afresh(folder: str, url: str) -> None:
    _remove(folder)
    os.mkdir(folder, 0o700)
    _git(folder, "init", "--quiet", "--bare", "--template=")
    _git(folder, "remote", "add", "--", "origin", url)
    if url.startswith("file:"):
        # Hosting services filter on request, and a repository on disk only when told to.
        server = (
            "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"
        )
        _git(folder, "config", "remote.origin.uploadpack", server)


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


def _git(folder: str, *args: str, stdin: str = "", is_clone: bool = True) -> str:
    """This git may reach the network, with the user's own credentials."""
    git = Git.of_bare(folder)
    # Settings given through the environment are how a CI job hands git its token.
    git.network = _NETWORK | {"GIT_CONFIG_COUNT": os.environ.get("GIT_CONFIG_COUNT", "0")}
    own = {} if is_clone else {"GIT_DIR": os.path.join(folder, "none")}
    # Without a terminal, ssh fails instead of asking for a passphrase.
    with git.start([*_SETTINGS, *args], extra=own, own_session=True) as process:
        _running.add(process)
        try:
            output, errors = process.communicate(encode(stdin), TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            end_process(process)
            raise TrueupError(f"it took more than {TIMEOUT_SECONDS} seconds") from None
        finally:
            _running.discard(process)
    if process.returncode:
        lines = decode(errors).strip().splitlines() or [f"exit status {process.returncode}"]
        cause = next((line for line in lines if not line.lower().startswith("warning")), lines[0])
        raise TrueupError(re.sub(r"^(?:fatal|error|remote): ", "", cause).strip())
    return decode(output)


def _prune(shelf: str, kept: str) -> None:
    with suppress(OSError):
        for entry in list(os.scandir(shelf)):
            if entry.path != kept and time.time() - entry.stat().st_mtime > GRACE_SECONDS:
                _remove(entry.path)


def _remove(folder: str) -> None:
    # Git's packs are read-only, which on Windows keeps them from being deleted.
    if os.name == "nt":
        for file in Path(folder).rglob("*"):
            with suppress(OSError):
                file.chmod(stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)
