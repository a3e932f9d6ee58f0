"""EARS requirements, against the `@spec` citations in code. `trace.py` joins the two."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from trueup.auditors.specs import layout
from trueup.repo.tree import ancestors

if TYPE_CHECKING:
    from trueup.auditors.contract import Context
    from trueup.model import Source
    from trueup.repo.change import Change
    from trueup.repo.tree import Tree

# Up to this many files, reading each is quicker than one search of the tree.
_FEW = 200


def has_work(context: Context) -> bool:
    tree, change = context.tree, context.change
    if change and any(map(layout.is_in_docs, change.paths)):
        return True
    landmarks = layout.landmarks(tree.entries)
    is_configured = bool(context.settings.get("files"))
    if change is None:
        return bool(landmarks) or is_configured or _any_cites(tree, tree.entries)
    if not landmarks and not is_configured:
        return _any_cites(tree, change.touched)
    return bool(
        context.options.get("overview")
        or (is_configured and any(map(layout.is_markdown, change.paths)))
        or _any_cites(tree, change.touched)
        or any(_sets_options(tree, path) for path in change.touched)
        or _any_cited_before(context, change)
        or any(_concerns(tree, path, change) for path in landmarks if layout.is_index(path))
    )


def _any_cites(tree: Tree, paths: Collection[str]) -> bool:
    if len(paths) > _FEW:
        paths = [path for path in tree.containing(layout.WORD) if path in paths]
    return any(_cites(tree.try_read(path)) for path in paths if layout.can_cite(path))


def _any_cited_before(context: Context, change: Change) -> bool:
    paths = change.modified | change.removed
    if len(paths) > _FEW or not change.base_commit:
        return _any_cites(change.base, paths)
    # Reading by name spares the listing of the base, which takes longer than the rest together.
    code = filter(layout.can_cite, paths)
    return any(_cites(context.history.read_at(change.base_commit, path)) for path in code)


def _cites(source: Source | None) -> bool:
    if source is None or layout.WORD not in source.raw:
        return False
    return bool(re.search(r"@spec\W{1,80}\d?[A-Z]\w*-", source.raw))


def _sets_options(tree: Tree, path: str) -> bool:
    source = tree.try_read(path) if path.endswith(("CLAUDE.md", "AGENTS.md")) else None
    return source is not None and "lid experimental" in source.raw.lower()


def _concerns(tree: Tree, index: str, change: Change) -> bool:
    """Whether the index may name a path that is gone, or Markdown that changed."""
    paths = {*change.removed, *filter(layout.is_markdown, change.touched)}
    source = tree.try_read(index) if paths else None
    if not source:
        return False
    named = {each.rpartition("/")[2] for path in paths for each in (path, *ancestors(path))}
    # The last segment of each path, short of any wildcard.
    endings = re.findall(r"(?<![\w.-])([\w.-]++)(?:/\*\S*|/?(?![\w./-]))", source.text)
    return not named.isdisjoint(endings)
