"""What a change does to its own check, so that a reviewer sees it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from trueup.auditors import NAMES
from trueup.engine import baseline, registry
from trueup.engine.config import CONFIG_FILES, load_config
from trueup.engine.settings import DEFAULT_BASELINE
from trueup.engine.suppression import suppressions_in
from trueup.model import Section, Severity, TrueupError
from trueup.repo.change import Change
from trueup.repo.tree import Tree

MAX_LISTED = 200
_LEVELS = (*Severity, "never")
# Markers of other tools, which the health audit honours.
_OTHER_MARKERS = ("gitleaks:allow", "linguist-generated", "linguist-vendored")


def loosened_checks(change: Change, tree: Tree) -> Section | None:
    values = load_config(tree).values
    found = [*_settings(change, tree, values), *_baseline(change, tree, values)]
    found += _comments(change, tree)
    if not found:
        return None
    rest = (f"And {len(found) - MAX_LISTED:,} more.",) if len(found) > MAX_LISTED else ()
    title = "This change loosens trueup's own check"
    return Section(title, rest, ("Where", "What"), tuple(found[:MAX_LISTED]), in_review=True)


def _settings(change: Change, tree: Tree, new: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if change.paths.isdisjoint(CONFIG_FILES):
        return
    try:
        before = load_config(change.base)
        old, old_path = before.values, before.path
    except TrueupError:
        old, old_path = {}, ""
    path = load_config(tree).path or old_path
    yield from ((path, text) for text in _loosened(old, new))
    for override in new.get("overrides", ()):
        twins = (each for each in old.get("overrides", ()) if each["paths"] == override["paths"])
        where = ", ".join(f"`{pattern}`" for pattern in override["paths"])
        yield from ((path, f"{text}, in {where}") for text in _loosened(next(twins, {}), override))


def _loosened(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key, verb in (("exclude", "excludes"), ("ignore", "turns off")):
        yield from (f"{verb} `{name}`" for name in new.get(key, ()) if name not in old.get(key, ()))
    for pattern in old.get("exclude", ()):
        if pattern.startswith("!") and pattern not in new.get("exclude", ()):
            yield f"drops the exception `{pattern}`"
    was, now = old.get("severity", {}), new.get("severity", {})
    for name in dict.fromkeys([*was, *now]) if was != now else ():
        rules = [
            rule for rule in registry.all_rules().values() if registry.names_rule(name, rule.id)
        ]
        usual = min((rule.severity for rule in rules), key=_LEVELS.index, default=Severity.BLOCKING)
        if _LEVELS.index(now.get(name, usual)) > _LEVELS.index(was.get(name, usual)):
            yield f"lowers `{name}` to {now.get(name, usual)}"
    strictness = [
        ("never", *Severity).index(each.get("fail-on", "important")) for each in (old, new)
    ]
    if strictness[1] < strictness[0]:
        yield f"sets `fail-on` to {new.get('fail-on', 'important')}"
    for key in ("select", "auditors"):
        narrowed = key not in old or not set(old[key] or ()) <= set(new.get(key) or ())
        if key in new and narrowed:
            yield f"limits `{key}` to {', '.join(f'`{name}`' for name in new[key]) or 'nothing'}"
    for key in ("fail-on-advice", "fail-on-judgment", "extend-select"):
        if old.get(key) and old[key] != new.get(key):
            yield f"changes `{key}`"
    for table in NAMES:
        was, now = old.get(table) or {}, new.get(table) or {}
        changed = (key for key in dict.fromkeys([*was, *now]) if was.get(key) != now.get(key))
        yield from (f"changes `{table}.{key}`" for key in changed)


def _baseline(change: Change, tree: Tree, values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    path = values.get("baseline", DEFAULT_BASELINE)
    if path in change.touched:
        entries = baseline.read_baseline(tree.read(path))
        for entry in baseline.added_entries(entries, change.base.try_read(change.old_path(path))):
            yield path, f"accepts `{entry.rule}` for `{entry.subject}` in `{entry.path}`"


def _comments(change: Change, tree: Tree) -> Iterator[tuple[str, str]]:
    for path in sorted(change.touched):
        source = tree.try_read(path)
        lowered = source.text.lower() if source else ""
        if not source or not any(word in lowered for word in ("trueup:", *_OTHER_MARKERS)):
            continue
        before = change.base.try_read(change.old_path(path))
        old = Counter((m.rule, m.reason) for m in (suppressions_in(before) if before else ()))
        for marker in suppressions_in(source):
            old[marker.rule, marker.reason] -= 1
            if old[marker.rule, marker.reason] < 0:
                reason = f": {marker.reason[:200]}" if marker.reason else ", with no reason given"
                yield f"{path}:{marker.span.line}", f"silences `{marker.rule}`{reason}"
        for word in _OTHER_MARKERS:
            if source.text.count(word) > (before.text.count(word) if before else 0):
                yield path, f"adds `{word}`"
