"""The anchors that GitHub gives a Markdown file."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from trueup.repo.history import History
from trueup.repo.names import Definitions, NameHistory
from trueup.repo.snapshots import Snapshot
from trueup.text.markdown import parse_markdown

MAX_VERSIONS = 20
_EXPLICIT = re.compile(r"""<[^<>]{0,500}\b(?:id|name)\s*=\s*["']?([^"'\s>]+)|\{:?\s*#([\w-]+)""")
_HTML_HEADING = re.compile(r"<h[1-6][^<>]{0,200}>(.{1,500}?)</h[1-6]>", re.DOTALL)
_BUILT_IN = re.compile(r"L\d+.*|top|readme|fn.*|:~:.*")


@lru_cache(maxsize=256)
def heading_anchors(text: str) -> dict[str, str]:
    """Each heading's anchor, with the text that follows it."""
    seen: Counter[str] = Counter()
    anchors = {}
    for block, following in pairwise([*parse_markdown(text), None]):
        if block and block.kind == "heading":
            slug = re.sub(r"[^\w\- ]", "", block.plain.strip().lower()).replace(" ", "-")
            opening = text[following.start : following.end].strip() if following else ""
            anchors[f"{slug}-{seen[slug]}" if seen[slug] else slug] = opening
            seen[slug] += 1
    return anchors


def has_anchor(text: str, anchor: str) -> bool:
    return bool(_BUILT_IN.fullmatch(anchor)) or _loose(anchor) in _known(text)


def text_with_anchor(history: History, path: str, anchor: str, recent_only: bool) -> str | None:
    """The newest earlier text of a file that had the anchor."""

    def define(state: Snapshot) -> Definitions | None:
        return _known(source.text) if (source := state.try_read(path)) else None

    past = NameHistory(history, path, define, limit=MAX_VERSIONS)
    removal = past.find_removal(_loose(anchor), recent_only=recent_only)
    source = removal.before.try_read(path) if removal and removal.before else None
    return source.text if source else None


def renamed_anchor(anchor: str, before: str, after: str) -> str | None:
    """The heading that took the place of the one that `anchor` named, if just one did."""
    from difflib import SequenceMatcher

    openings, new_openings = heading_anchors(before), heading_anchors(after)
    old, new = list(openings), list(new_openings)
    for action, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes():
        if action == "replace" and last - first == new_last - new_first:
            for was, now in zip(old[first:last], new[new_first:new_last], strict=True):
                shares_a_stem = {w[:4] for w in was.split("-")} & {w[:4] for w in now.split("-")}
                is_same_section = shares_a_stem or openings[was] == new_openings[now]
                if _loose(was) == _loose(anchor) and now not in openings and is_same_section:
                    return now
    return None


@lru_cache(maxsize=256)
def _known(text: str) -> Definitions:
    explicit = ("".join(groups) for groups in _EXPLICIT.findall(text))
    in_html = (re.sub(r"<[^<>]*>", "", inner) for inner in _HTML_HEADING.findall(text))
    return dict.fromkeys(map(_loose, (*heading_anchors(text), *explicit, *in_html)), "")


def _loose(anchor: str) -> str:
    """Renderers differ over punctuation, and an agent finds the heading either way."""
    return re.sub(r"[\W_]", "", unquote(anchor).lower().removeprefix("user-content-"))
