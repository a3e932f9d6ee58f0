"""Links and imports: the places where a file names another on purpose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from trueup.auditors.instructions.document import AgentFile
from trueup.text.markdown import Block, Inline, link_definitions

_IMPORT = re.compile(r"""(?<![^\s(*_])@((?:[^\s`'"<>()*,;\\]|\\ )+)""")
_MAY_IMPORT = re.compile(r"@(?<![^\s(*_]@)[\w./~-]")
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_HTML_TARGET = re.compile(r"""<(?:a|img)\s[^<>]{0,500}?\b(?:href|src)=["']([^"'<>]+)["']""")
_COPILOT_FILE = re.compile(r"#file:([^\s`'\")]*[\w/])")


@dataclass(frozen=True)
class FileLink:
    """`text` is the path as written, from `start`. `path` has its escapes undone."""

    text: str
    start: int
    path: str
    block: Block | None
    anchor: str = ""
    anchor_start: int = 0
    # Cursor's `mdc:` links start at the project's root.
    from_home: bool = False
    # Where the link's visible text lies.
    label: tuple[int, int] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def imports_in(doc: AgentFile) -> Iterator[FileLink]:
    if not _MAY_IMPORT.search(doc.text):
        return
    for block in doc.blocks:
        if block.kind in ("code", "html") or doc.text.find("@", block.start, block.end) < 0:
            continue
        for match in _IMPORT.finditer(doc.text, block.start, block.end):
            if any(part.kind == "text" for part in block.inlines_at(match.start())):
                text = match[1].partition("#")[0].rstrip(".:!?]_")
                if text and not text.startswith(("~", "/", "$")):
                    yield FileLink(text, match.start(1), text.replace("\\ ", " "), block)


def links_in(doc: AgentFile) -> Iterator[FileLink]:
    """Links to files of the repository, or to headings."""
    found = [_link(doc, link, None) for link in link_definitions(doc.text)]
    for block in doc.blocks:
        for part in block.inlines:
            if part.kind in ("link", "image") and doc.text[part.end - 1] == ")":
                found.append(_link(doc, part, block))
            elif part.kind == "html" and not doc.text.startswith("<!--", block.start):
                targets = _HTML_TARGET.finditer(doc.text, part.start, part.end)
                found += [_reference(match[1], match.start(1), block) for match in targets]
            elif part.kind == "text" and "#file:" in part.value:
                targets = _COPILOT_FILE.finditer(doc.text, part.start, part.end)
                found += [_reference(m[1], m.start(1), block) for m in targets if "/" in m[1]]
    return filter(None, found)


def is_external(target: str) -> bool:
    return bool(_SCHEME.match(target)) and not target.startswith("mdc:")


def _link(doc: AgentFile, link: Inline, block: Block | None) -> FileLink | None:
    opener = doc.text.rfind("](" if block else "]:", link.start, link.end)
    start = doc.text.find(link.value, opener, link.end)
    if not link.value or opener < 0 or start < 0:
        return None
    label = (doc.text.index("[", link.start) + 1, opener) if block else None
    return _reference(link.value, start, block, label)


def _reference(
    target: str, start: int, block: Block | None, label: tuple[int, int] | None = None
) -> FileLink | None:
    from_home = target.startswith("mdc:")
    if from_home:
        target, start = target[4:], start + 4
    place, _, anchor = target.partition("#")
    text = re.sub(r"(?:\?.*|:\d+(?:[-:]\d+)?)$", "", place)
    if is_external(text) or text.startswith("~"):
        return None
    anchor_start = start + len(place) + 1
    return FileLink(text, start, unquote(text), block, anchor, anchor_start, from_home, label)
