"""The anchors that GitHub gives a Markdown file."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from urllib.parse import unquote

from trueup.text.markdown import parse_markdown

_EXPLICIT = re.compile(r"""<[^<>]{0,500}\b(?:id|name)\s*=\s*["']?([^"'\s>]+)|\{:?\s*#([\w-]+)""")
_BUILT_IN = re.compile(r"L\d+.*|top|readme|fn.*|:~:.*")


@lru_cache(maxsize=256)
def heading_anchors(text: str) -> list[str]:
    seen: Counter[str] = Counter()
    anchors = []
    for block in parse_markdown(text):
        if block.kind == "heading":
            slug = re.sub(r"[^\w\- ]", "", block.plain.strip().lower()).replace(" ", "-")
            anchors.append(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return anchors


def has_anchor(text: str, anchor: str) -> bool:
    return bool(_BUILT_IN.fullmatch(anchor)) or _loose(anchor) in _known(text)


def renamed_anchor(anchor: str, before: str, after: str) -> str | None:
    """The heading that took the place of the one that `anchor` named, if just one did."""
    from difflib import SequenceMatcher

    old, new = heading_anchors(before), heading_anchors(after)
    for action, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes():
        if action == "replace" and last - first == new_last - new_first:
            for was, now in zip(old[first:last], new[new_first:new_last], strict=True):
                if _loose(was) == _loose(anchor) and now not in old:
                    return now
    return None


@lru_cache(maxsize=256)
def _known(text: str) -> frozenset[str]:
    explicit = ("".join(groups) for groups in _EXPLICIT.findall(text))
    return frozenset(map(_loose, (*heading_anchors(text), *explicit)))


def _loose(anchor: str) -> str:
    """Renderers differ over punctuation, and an agent finds the heading either way."""
    return re.sub(r"[\W_]", "", unquote(anchor).lower().removeprefix("user-content-"))
