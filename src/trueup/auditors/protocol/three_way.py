"""A three-way merge of prose: by lines, and by words where both sides touched the same lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

# Matching is quadratic at worst. Longer texts are merged as one piece.
MAX_TOKENS = 2000
_WORD = re.compile(r"\s*+\S+")

Tokens = Sequence[str]


def merge(base: str, ours: str, theirs: str) -> tuple[str, bool]:
    """The merged text, and whether it is clean. Of lines in conflict, both versions are kept."""
    merged: list[str] = []
    is_clean = True
    for old, mine, other in _chunks(*(text.split("\n") for text in (base, ours, theirs))):
        lines = _one_sided(old, mine, other)
        if lines is None and not "".join(old).strip():
            lines = [*other, *(line for line in mine if line not in other)]
        if lines is None:
            lines = _by_words(old, mine, other)
        if lines is None:
            lines, is_clean = [*other, *mine], False
        merged += lines
    return "\n".join(merged), is_clean


def distance(first: str, second: str) -> int:
    """How many words, and pairs of neighbouring words, one text has and the other lacks."""
    # Bullets and other marks are left out, or any two list items would look half alike.
    texts = ([word for word in text.split() if word.strip("-*+>|#")] for text in (first, second))
    one, other = (Counter([*words, *pairwise(words)]) for words in texts)
    return (one - other).total() + (other - one).total()


def _by_words(*versions: Tokens) -> Tokens | None:
    merged: list[str] = []
    for chunk in _chunks(*(_WORD.findall("\n" + "\n".join(lines).rstrip()) for lines in versions)):
        if (words := _one_sided(*chunk)) is None:
            return None
        merged += words
    return re.sub(r"^(?:\n| )", "", "".join(merged)).split("\n")


def _one_sided(old: Tokens, mine: Tokens, other: Tokens) -> Tokens | None:
    """The result, unless each side changed it in its own way. Spacing is no change."""
    said_old, said_mine, said_other = (" ".join(each).split() for each in (old, mine, other))
    if said_other in (said_old, said_mine):
        return mine
    return other if said_mine == said_old else None


def _chunks(base: Tokens, ours: Tokens, theirs: Tokens) -> Iterator[tuple[Tokens, Tokens, Tokens]]:
    """The three texts, cut at each token that all of them share."""
    in_ours, in_theirs = _matched(base, ours), _matched(base, theirs)
    b = o = t = 0
    for index in sorted(in_ours.keys() & in_theirs.keys()):
        mine, other = in_ours[index], in_theirs[index]
        yield base[b:index], ours[o:mine], theirs[t:other]
        b, o, t = index + 1, mine + 1, other + 1
        yield base[index:b], ours[mine:o], theirs[other:t]
    yield base[b:], ours[o:], theirs[t:]


def _matched(base: Tokens, other: Tokens) -> dict[int, int]:
    if max(len(base), len(other)) > MAX_TOKENS:
        return {}
    old, new = ([token.strip() for token in tokens] for tokens in (base, other))
    blocks = SequenceMatcher(None, old, new, autojunk=len(new) > 400).get_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}
