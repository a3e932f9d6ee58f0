"""Narrowing the audit of a change to the series of IDs, such as `OVEN-UI-`, that it can affect."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from trueup.auditors.contract import Context
from trueup.auditors.specs import layout
from trueup.auditors.specs.ids import ANY_ID, parts_of
from trueup.auditors.specs.trace import Trace

# Each series costs one search of the tree.
MAX_SERIES = 8
# Fewer citing files than this are quicker to parse than to search.
MIN_FILES = 200


def affected_series(context: Context, head: Trace, base: Trace | None) -> frozenset[str] | None:
    """None stands for all of them."""
    if len(head.citing_files) < MIN_FILES:
        return None
    shows_all = context.own_command or context.options.get("overview")
    if context.suspects is not None:
        names = ANY_ID.findall(" ".join(f"{f.subject} {f.message}" for f in context.suspects))
    elif not context.change or not base or shows_all or _spec_files(head) != _spec_files(base):
        return None
    else:
        names = [*_ids_in(head, context.change.touched), *_ids_in(base, context.change.paths)]
    series = {parts_of(name).series for name in names}
    # A citation of an alias does not spell the requirement's own series.
    for each in (each for each in head.requirements if each.aliases):
        spellings = {parts_of(name).series for name in (each.id, *each.aliases)}
        if spellings & series:
            series |= spellings
    return frozenset(series) if len(series) <= MAX_SERIES else None


def _spec_files(trace: Trace) -> dict[str, list[str]]:
    return {root: project.spec_files for root, project in trace.projects.items()}


def _ids_in(trace: Trace, paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        yield from (citation.id for citation in trace.citations_in(path))
        if layout.is_markdown(path) and (source := trace.tree.try_read(path)):
            yield from ANY_ID.findall(source.text)
