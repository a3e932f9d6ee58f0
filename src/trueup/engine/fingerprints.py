"""Telling that two findings are the same, in another commit and on another line."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from trueup.model import Finding
from trueup.repo.change import Change
from trueup.repo.tree import Tree


def fingerprint(rule: str, repo: str | None, path: str, subject: str, occurrence: int) -> str:
    from hashlib import sha256

    parts = "\0".join((rule, repo or "", path, subject, str(occurrence)))
    return sha256(parts.encode("utf-8", "surrogatepass")).hexdigest()[:20]


def with_fingerprints(findings: Iterable[Finding], change: Change | None = None) -> list[Finding]:
    """A file that `change` renamed keeps the fingerprints that it had."""
    seen: Counter[tuple[str, str | None, str, str]] = Counter()
    stamped = []
    for finding in sorted(dict.fromkeys(findings), key=lambda each: each.span):
        path = change.old_path(finding.path) if change and not finding.repo else finding.path
        key = finding.rule, finding.repo, path, finding.subject
        stamped.append(replace(finding, fingerprint=fingerprint(*key, seen[key])))
        seen[key] += 1
    return stamped


def subtract(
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
