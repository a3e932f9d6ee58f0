"""Whether a rule's pattern matches a file, as the rule's own client decides it."""

import re

from trueup.facts.clients import Scope
from trueup.repo.tree import join
from trueup.text.globs import matches_any_path

_WILDCARD = re.compile(r"\{.*\}|\[.*\]|[!@+]?\(.*\)|(?<![^/])\.+/|[*?/\\]")


def scope_matches(scope: Scope, pattern: str, home: str, paths: list[str]) -> bool:
    """`home` is the folder of the rule's project."""
    if pattern in ("*", "**"):
        return True
    # A plain search spares nearly every path the regular expressions.
    word = max(_WILDCARD.split(pattern), key=len).lower()
    if not (paths := [path for path in paths if word in path.lower()]):
        return False
    if scope.matching == "gitignore":
        readings = _as_gitignore(pattern)
    elif scope.matching == "root":
        readings = {pattern.removeprefix("./")}
    else:
        readings = _in_any_way(pattern, at_any_depth=scope.matching == "anywhere")
    # A nested project's rules also load when the client starts at the root.
    readings |= {f"{_literal(home)}/{each}" for each in readings if home and each[:3] != "**/"}
    if any(matches_any_path(each, paths) for each in readings):
        return True
    if scope.matching not in ("gitignore", "anywhere"):
        return False
    lowered = [path.lower() for path in paths]
    return any(matches_any_path(each.lower(), lowered) for each in readings)


def _as_gitignore(pattern: str) -> set[str]:
    if pattern.startswith("./"):
        return set()
    # Braces are expanded first, so a slash in them anchors only its own alternative.
    body = pattern.removesuffix("/**").rstrip("/")
    is_anchored = "/" in re.sub(r"\{.*\}", "", body)
    body = re.sub(r"(?<!\\)[()]", r"\\\g<0>", body.lstrip("/"))
    body = body if is_anchored else f"**/{body}"
    return {body, f"{body}/**"}


def _in_any_way(pattern: str, at_any_depth: bool) -> set[str]:
    """Every reading that some version of the client may have."""
    readings = {join("", pattern.lstrip("/"))}
    if (at_any_depth and not pattern.startswith("/")) or "/" not in pattern.rstrip("/"):
        readings |= {f"**/{each}" for each in readings}
    # Brackets and parentheses are wildcards, but also parts of folder names in web frameworks.
    readings |= set(map(_literal, readings))
    readings |= {each.replace("/**.", "/**/*.").replace("**.", "**/*.") for each in readings}
    return readings | {f"{each}/**" for each in readings}


def _literal(text: str) -> str:
    return re.sub(r"[\[\]()]", r"\\\g<0>", text)
