"""Numbers and lists, as messages word them."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2] not in "aeou" else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def joined(words: Sequence[str], conjunction: str = "and", most: int = 5) -> str:
    """Such as "a, b and 3 more"."""
    shown = [*words[:most], f"{len(words) - most:,} more"] if len(words) > most else words
    return (
        f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}" if len(shown) > 1 else "".join(shown)
    )


def listed(names: Sequence[str], conjunction: str = "and", most: int = 5) -> str:
    """The same, with each name as code."""
    return joined([f"`{name}`" for name in names], conjunction, most)
