"""Which former versions of files held a name. A later run reads only what new commits replaced."""

from collections.abc import Callable, Iterator, Mapping, Set
from functools import cache

from trueup.repo.memo import Memo
from trueup.repo.timeline import FileVersion, Timeline

# Which of some names a version holds. That must follow from its path and its content alone.
NamesIn = Callable[[FileVersion, Set[str]], Set[str]]
# For a name at a moment, the versions that held it, each by its path and the step that ended it.
_Holders = dict[tuple[str, int], list[tuple[str, int]]]


def former_holders(
    timeline: Timeline,
    memo: Memo,
    wanted: Mapping[int, Set[str]],
    reads: Callable[[str], bool],
    names_in: NamesIn,
) -> Iterator[tuple[FileVersion, list[int]]]:
    """As `Timeline.former_versions`, without those that lack all names `wanted` at their moments.

    An answer is kept with the tip that it reaches up to, and counts its steps from its moment.
    """
    steps, tip, place_of = timeline.steps, timeline.walk.tip, cache(timeline.walk.place_of_fork)

    def question(name: str, moment: int) -> str | None:
        is_commit = 1 < moment < len(steps)
        return f"{names_in.__qualname__} {name} {steps[moment].commit}" if is_commit else None

    holders: _Holders = {}
    # By the first step that an earlier run has covered.
    unread: dict[int, dict[int, set[str]]] = {}
    stale = []
    for moment, names in wanted.items():
        for name in names:
            key = question(name, moment)
            known_tip, found = (key and memo.recall(key)) or ("", [])
            place = place_of(known_tip) if known_tip else None
            until = len(steps) if place is None else place + 1
            holders[name, moment] = [(p, moment - age) for p, age in found if moment - age >= until]
            unread.setdefault(until, {}).setdefault(moment, set()).add(name)
            if key and known_tip != tip:
                stale.append((key, name, moment))
    for until, sought in unread.items():
        _search(timeline, sought, until, reads, names_in, holders)
    for key, name, moment in stale:
        memo.keep(key, (tip, [(p, moment - step) for p, step in holders[name, moment] if step]))

    moments_of: dict[tuple[int, str], set[int]] = {}
    for (_, moment), versions in holders.items():
        for path, step in versions:
            moments_of.setdefault((step, path), set()).add(moment)
    for (step, path), moments in sorted(moments_of.items()):
        yield timeline.at(path, step + 1), sorted(moments)


def _search(
    timeline: Timeline,
    sought: Mapping[int, Set[str]],
    until: int,
    reads: Callable[[str], bool],
    names_in: NamesIn,
    holders: _Holders,
) -> None:
    @cache
    def names_at(*moments: int) -> frozenset[str]:
        return frozenset().union(*(sought[moment] for moment in moments))

    versions = list(timeline.former_versions(sorted(sought), reads, until))
    files = timeline.read_ahead([file for file, _, _ in versions])
    for file, (_, step, moments) in zip(files, versions, strict=True):
        names = names_at(*moments)
        # One that can't be read now may hold any of them.
        if held := names if file.is_unreadable else names_in(file, names):
            for moment in moments:
                for name in held & sought[moment]:
                    holders[name, moment].append((file.path, step))
