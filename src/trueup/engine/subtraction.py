"""Taking from a change's findings those that its base already had."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os.path import splitext

from trueup.auditors.contract import Context
from trueup.engine import registry
from trueup.engine.fingerprints import with_fingerprints
from trueup.engine.runner import Runner
from trueup.engine.suppression import Silencer
from trueup.model import Finding, Obstacle, UnreadableError
from trueup.repo.change import Change
from trueup.repo.history import History
from trueup.repo.repository import Target
from trueup.repo.tree import Tree


def introduced(
    name: str, context: Context, target: Target, findings: list[Finding]
) -> list[Finding]:
    """Of one auditor's findings, those that are new to every base."""
    findings = with_fingerprints(findings, target.change)
    for change in target.changes:
        if not findings or change.base_commit is None:
            break
        change.base.about_to_change = sorted(change.modified | change.removed)
        base_context = replace(
            context,
            tree=change.base,
            history=History(target.repo, change.base, change.base_commit, lambda: None),
            change=None,
            focus=_former_homes(findings, change),
            suspects=findings,
        )
        outcome = Runner(registry.auditor(name), base_context).audit()
        old = Silencer(change.base).keep(outcome, base_context)
        findings = _subtract(findings, target.tree, old, change)
        findings = [_unless_base_is_unknown(finding, change, target) for finding in findings]
    return findings


def _unless_base_is_unknown(finding: Finding, change: Change, target: Target) -> Finding:
    """Where the file's earlier text is out of reach, that the finding is new is a guess."""
    if finding.repo or (path := change.old_path(finding.path)) not in change.base.entries:
        return finding
    try:
        change.base.read(path)
    except UnreadableError as error:
        if error.obstacle is Obstacle.NOT_IN_CLONE:
            target.repo.note(f"Old findings in {path} could not be told from new: {error.cause}.")
            return replace(finding, judgment=True)
    return finding


def _former_homes(findings: list[Finding], change: Change) -> frozenset[str]:
    """The files of the base that may hold these findings. Text also moves from file to file."""
    paths = {finding.path for finding in findings}
    endings = tuple({splitext(path)[1] or path for path in paths & change.touched})
    donors = (path for path in change.modified | change.deleted if path.endswith(endings))
    return frozenset([*map(change.old_path, paths), *donors])


def _subtract(
    head: Sequence[Finding], tree: Tree, base: Sequence[Finding], change: Change
) -> list[Finding]:
    """The findings of `head` that `base` doesn't have."""
    new = {i: (f.rule, f.repo, f.path, f.subject) for i, f in enumerate(head)}
    old = {i: (f.rule, f.repo, change.new_path(f.path), f.subject) for i, f in enumerate(base)}
    # Of several findings with one subject, those on unchanged lines are the old ones.
    for by_line in (True, False):
        waiting: dict[object, list[int]] = {}
        for index, key in old.items():
            line = _line(change.base, base[index]) if by_line else ""
            waiting.setdefault((key, line), []).append(index)
        for index, key in list(new.items()):
            if twins := waiting.get((key, _line(tree, head[index]) if by_line else "")):
                del old[twins.pop()], new[index]
    # A line that left one file for another brought its finding along.
    moved = Counter(
        (key[0], key[3], line)
        for index, key in old.items()
        if (line := _line(change.base, base[index])) and not _still_has(tree, key[2], line)
    )
    for index, key in list(new.items()):
        moved[twin := (key[0], key[3], _line(tree, head[index]))] -= 1
        if moved[twin] >= 0:
            del new[index]
    return [head[index] for index in new]


def _still_has(tree: Tree, path: str, line: str) -> bool:
    source = None if tree.is_link(path) else tree.try_read(path)
    return source is not None and line in source.text


def _line(tree: Tree, finding: Finding) -> str:
    source = None if finding.repo else tree.try_read(finding.path)
    return source.line(finding.span.line).strip() if source else ""
