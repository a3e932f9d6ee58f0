"""The line about the project that A is given."""

import re

from trueup.repo.tree import Tree, join
from trueup.text.fences import fences
from trueup.text.front_matter import body_start

# Further sentences are added up to the first length. The opening one may reach the second.
_USUAL_LENGTH, _LONGEST_SENTENCE = 300, 1000
_NOT_PROSE = re.compile(r"(?s:<!--.*?-->)|^#.*|^.+\n[=-]{3,}$", re.MULTILINE)
# It starts with a word, and not with a label such as `**Status**:`.
_PARAGRAPH = re.compile(r"\n* {0,3}(?:> ?)?[*_`\"]*+(?!\w+(?: \w+)?[*_]*:)[^\W\d]")
_ITEM = re.compile(r"^ *(?:[-*+]|\d+[.)]) +", re.MULTILINE)
_BEFORE_LIST = re.compile(rf"\n\s*\n(?={_ITEM.pattern})", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b\w\.\w\.)(?<!\bvs\.)(?= [^a-z])|(?<=[。！？])")
_LEAD_IN = re.compile(r"[:：][*_]*$")


def description_of(tree: Tree, root: str) -> str:
    """Whole sentences from the first paragraph of the high-level design, on one line."""
    source = tree.try_read(join(root, "docs/high-level-design.md"))
    text = source.text[body_start(source.text) :] if source else ""
    for fence in reversed(list(fences(text))):
        text = f"{text[: fence.start]}\n{text[fence.end :]}"
    paragraphs = re.split(r"\n\s*\n", _BEFORE_LIST.sub("\n", _NOT_PROSE.sub("\n", text)))
    lines = (_opening(_one_line(each)) for each in paragraphs if _PARAGRAPH.match(each))
    return next(filter(None, lines), "")


def _one_line(paragraph: str) -> str:
    """A list finishes the sentence that leads into it."""
    parts = _ITEM.split(re.sub(r"(?m)^ *> ?", "", paragraph))
    prose, *items = (" ".join(part.split()) for part in parts)
    if items and _LEAD_IN.search(prose):
        return f"{prose} {'; '.join(item.rstrip('.,;:') for item in items)}."
    return prose


def _opening(line: str) -> str:
    kept = ""
    for sentence in _SENTENCE_END.split(line):
        limit = _USUAL_LENGTH if kept else _LONGEST_SENTENCE
        if _LEAD_IN.search(sentence) or len(kept + sentence) > limit:
            break
        kept += sentence
    return kept
