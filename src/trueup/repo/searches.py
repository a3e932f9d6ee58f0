"""What earlier searches of a working tree found, so that the next reads only what changed since.

Runs are numbered. Each version of a file has the number of the first run that saw it, and each
answer has that of the last run whose files it covers. No name, word or path is stored.
"""

from collections.abc import Callable, Iterable, Mapping, Set
from itertools import chain
from typing import Any, NamedTuple
from zlib import crc32

from trueup.repo import cache

_MAX_ANSWERS = 20_000


class Recalled(NamedTuple):
    # The files that were found, and are unchanged.
    found: list[str]
    # The last run that searched every file, or 0. `Searches.changed_since` takes it.
    run: int


class Searches:
    def __init__(
        self,
        entries: Mapping[str, str],
        unknown: Iterable[str],
        scope: str | None = None,
        is_in_doubt: Callable[[str], bool] = bool,
    ) -> None:
        """Each entry reads "MODE ID". The `unknown` files have no id, or are not what it says.

        Without a `scope`, nothing is stored. `is_in_doubt` says, just before the storing, whether
        a file may not be what its id says.
        """
        self.scope, self.is_in_doubt = scope, is_in_doubt
        stored: Any = cache.load("searches", scope) if scope else None
        last_run, first_seen, answers = stored or (0, [], {})
        self._run: int = last_run + 1
        self._answers: dict[str, tuple[int, list[str]]] = answers
        self._unknown = set(unknown)
        self._versions = {
            path: f"{crc32(path.encode('utf-8', 'surrogatepass')):x}{entry[7:19]}"
            for path, entry in entries.items()
            if entry[1] == "0" and path not in self._unknown
        }
        self._paths = dict(zip(self._versions.values(), self._versions, strict=True))
        # Each run, with the versions that it was the first to see.
        self._first_seen: list[tuple[int, list[str]]] = [(n, v.split()) for n, v in first_seen]
        new = set(self._paths).difference(*(versions for _, versions in self._first_seen))
        self._first_seen.append((self._run, list(filter(new.__contains__, self._paths))))
        self._changed: dict[int, list[str]] = {}
        self._oldest_asked = self._run

    @property
    def versions(self) -> Set[str]:
        return self._paths.keys()

    @property
    def new_files(self) -> list[str]:
        """Those that changed since the last run, if there was one."""
        return self.changed_since(self._run - 1) if self._run > 1 else []

    def distrust(self, path: str) -> None:
        """Search this file each time, as it can't be read, or is not what its id says."""
        if version := self._versions.pop(path, None):
            del self._paths[version]
            self._unknown.add(path)
            self._changed.clear()

    def version_of(self, path: str) -> str | None:
        return self._versions.get(path)

    def recall(self, question: str) -> Recalled:
        run, versions = self._answers.get(cache.digest(question), (0, []))
        return Recalled([self._paths[each] for each in versions if each in self._paths], run)

    def changed_since(self, run: int) -> list[str]:
        """The files that a run didn't see as they are now, the newest first."""
        self._oldest_asked = min(self._oldest_asked, run)
        if run not in self._changed:
            later = (each for first, each in reversed(self._first_seen) if first > run)
            paths = filter(None, map(self._paths.get, chain.from_iterable(later)))
            self._changed[run] = [*sorted(self._unknown), *paths]
        return self._changed[run]

    def keep(self, question: str, found: Iterable[str], *, is_complete: bool = True) -> None:
        """A search that stopped at its first find is not complete."""
        key = cache.digest(question)
        if key in self._answers and self._unknown.issuperset(
            self.changed_since(self._answers[key][0])
        ):
            return
        versions = [self._versions[path] for path in found if path in self._versions]
        self._answers.pop(key, None)  # The newest go last, and are dropped last.
        self._answers[key] = self._run * is_complete, versions
        cache.before_flush(self._save)

    def _save(self) -> None:
        if not self.scope:
            return
        for path in list(filter(self.is_in_doubt, self.changed_since(self._oldest_asked))):
            self.distrust(path)
        is_present = self._paths.__contains__
        seen = ((run, " ".join(filter(is_present, each))) for run, each in self._first_seen)
        first_seen = [(run, versions) for run, versions in seen if versions]
        answers = {
            key: (run, list(filter(is_present, versions)))
            for key, (run, versions) in list(self._answers.items())[-_MAX_ANSWERS:]
        }
        cache.store("searches", self.scope, (self._run, first_seen, answers))


class Sieve:
    """Spares a slow test the files in which it found nothing, until they change."""

    def __init__(self, searches: Searches, question: str) -> None:
        self._searches, self._question = searches, question
        found, run = searches.recall(question)
        self._open = {*found, *searches.changed_since(run)}

    def __contains__(self, path: str) -> bool:
        """Whether a file still has to be tested."""
        return path in self._open

    def clear(self, paths: Iterable[str]) -> None:
        """The test must depend on nothing but a file's path and content."""
        self._open.difference_update(paths)
        cache.before_flush(self._keep)

    def _keep(self) -> None:
        self._searches.keep(self._question, self._open)


class Measurements:
    """A number or a label for each version of a file, such as its length. None is its text."""

    def __init__(self, searches: Searches) -> None:
        self._searches = searches
        stored = cache.load("measurements", searches.scope) if searches.scope else None
        self._stored: dict[str, dict[str, Any]] = stored or {}
        self._tables: dict[str, dict[str, Any]] = {}
        self._fresh: set[str] = set()

    def recall(self, question: str, path: str) -> Any:
        """None if it is not known."""
        return self._table(question).get(self._searches.version_of(path) or "")

    def keep(self, question: str, path: str, result: object) -> None:
        if version := self._searches.version_of(path):
            self._table(question)[version] = result
            self._fresh.add(path)
            cache.before_flush(self._save)

    def _table(self, question: str) -> dict[str, Any]:
        if question not in self._tables:
            self._tables[question] = self._stored.setdefault(cache.digest(question), {})
        return self._tables[question]

    def _save(self) -> None:
        if not (searches := self._searches).scope:
            return
        doubted = map(searches.version_of, filter(searches.is_in_doubt, self._fresh))
        sound = set(searches.versions).difference(doubted)
        kept = {
            key: {version: table[version] for version in table if version in sound}
            for key, table in self._stored.items()
        }
        cache.store("measurements", searches.scope, kept)
