"""Firm signs that a file was left in the middle of an edit."""

import re
from collections.abc import Iterable

from trueup.auditors.protocol.field_block import FieldBlock
from trueup.text.outline import LEAD, Outline, Range

_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: .*)?$", re.MULTILINE)
_NOT_PROSE = re.compile(r"[ \t>]*(?:#|\||<|!?\[[^\]]*\][:(]|```|~~~|@|[-=*_]{3,})")
# No English sentence ends in one of the first, and few of some length end in one of the second.
_NEVER_LAST = frozenset(
    "a an the and or but nor of your their its every because whether unless than if".split()
)
_SELDOM_LAST = frozenset(
    "to with that which when while must should shall will is are be been has have not each any "
    "from into by at in for on as before after until you we they always never".split()
)
# These may end a whole sentence, as in "ask what it is for".
_STRANDED = re.compile(
    r"\b(?:what\w*|which\w*|whom?|that|where|how)(?: \S+){2,8} "
    r"(?:(?<!has )(?<!have )(?<!needs )(?<!need )to|with|from|into|by|at|in|for|on|is|are)$"
)
_MIN_WORDS = 6


def corruption_in(outline: Outline, blocks: Iterable[FieldBlock]) -> tuple[Range, str] | None:
    """Where the first sign is, and what it is, with the remedy."""
    text = outline.text
    blocks = list(blocks)
    if "<<<<<<<" in text or ">>>>>>>" in text:
        for marker in _CONFLICT.finditer(text):
            # A code fence may well show what a conflict looks like, but not within a block.
            in_block = any(b.opening.start < marker.start() < (b.closing or 0) for b in blocks)
            if in_block or not outline.in_code(marker.start()):
                return Range(*marker.span()), "a conflict marker; finish the merge"
    if outline.open_fence is not None:
        line = outline.line_at(outline.open_fence)
        return line, "a code fence that never closes; close it, or restore what was cut"
    for block in blocks:
        if block.closing is None:
            name = outline.of(block.opening).rstrip("{ \t\n")
            return block.opening, f"a `{name}` block that never closes; add its `}}`"
    end = len(text.rstrip())
    if end and not outline.in_code(end - 1) and _breaks_off(outline, outline.unit_at(end - 1)):
        line = outline.trimmed(*outline.line_at(end - 1))
        return line, "a last sentence that breaks off; restore what was cut"
    return None


def _breaks_off(outline: Outline, unit: Range) -> bool:
    last = outline.of(unit)
    lead = LEAD.match(last)
    is_list_item = bool(lead and lead[0].strip(" \t>"))
    words = last[lead.end() if lead else 0 :].split()
    if len(words) < 3 or _NOT_PROSE.match(last) or not (last[-1].isalnum() or last[-1] == ","):
        return False
    # An editor ends a file with a newline, and a write that was cut short doesn't.
    was_cut = unit.end == len(outline.text) or outline.text[-1] == " "
    prose = re.sub(r"`[^`]*`", "", last)
    if was_cut and ("`" in prose or prose.count("**") % 2 or prose.count("(") > prose.count(")")):
        return True
    if is_list_item:
        is_long = len(words) >= 2 * _MIN_WORDS
        dangles = words[-1] in _NEVER_LAST or (is_long and words[-1] in _SELDOM_LAST)
        return words[-1] == "the" or (was_cut and dangles)
    if words[-1] in _NEVER_LAST:
        return True
    if len(words) < _MIN_WORDS:
        return False
    ending = " ".join(words[-60:])
    if last[-1] == "," or (words[-1] in _SELDOM_LAST and (was_cut or not _STRANDED.search(ending))):
        return True
    return was_cut and _is_half_a_word(words[-1], outline.text[: unit.end - len(words[-1])])


def _is_half_a_word(ending: str, earlier: str) -> bool:
    """The file has longer words that start so, none of them a mere inflection, and not this one."""
    if not ending.isalpha() or not ending.islower():
        return False
    rests = set(re.findall(rf"\b{ending}([a-z]*)", earlier.lower()))
    return bool(rests) and rests.isdisjoint(("", "s", "es", "d", "ed", "ing", "ly", "er", "ers"))
