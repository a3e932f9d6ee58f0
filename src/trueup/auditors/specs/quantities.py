"""The numbers in a requirement, and the ways in which code may spell them."""

import re
from contextlib import suppress
from math import prod

_SECONDS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1, "min": 60}
_SECONDS |= {"minute": 60, "h": 3600, "hr": 3600, "hour": 3600, "day": 86400, "week": 604800}
_POWERS = {"byte": 0, "kb": 1, "kib": 1, "mb": 2, "mib": 2, "gb": 3, "gib": 3}
_METRES = {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000}
# Each table gives its units in a common one. Sizes go by 1000 or by 1024.
_SCALES: tuple[dict[str, float], ...] = (
    _SECONDS,
    _METRES,
    {"%": 0.01, "percent": 0.01, "whole": 1},
    *({unit: base**power for unit, power in _POWERS.items()} for base in (1000, 1024)),
)

_QUANTITY = re.compile(
    r"(?<![\w.§#:/-])(?!0\d)(?P<number>\d{1,3}(?:,\d{3}){1,5}|\d{1,18}(?:\.\d{1,9})?)(?![.:/a-z-]?\d)"
    r"(?:[ -]?(?P<unit>%|[A-Za-z]+))?"
)
_LITERAL = r"(?:0[xX][0-9a-fA-F]{1,16}|\d[\d_]{0,30}(?:\.\d{1,20})?(?:[eE]-?\d{1,2})?)"
_PRODUCT = re.compile(rf"(?<![\d.]){_LITERAL}(?: ?\* ?{_LITERAL}){{0,5}}")


def quantities_in(text: str) -> dict[str, set[float]]:
    """Each quantity as it is written, with its value in every unit of its kind."""
    found = {}
    for match in _QUANTITY.finditer(text):
        value, word = float(match["number"].replace(",", "")), (match["unit"] or "").lower()
        converted = {
            value * scale[unit] / size
            for scale in _SCALES
            for unit in (word, word.removesuffix("s"))
            if unit in scale
            for size in scale.values()
        }
        # Code rarely spells out "none" and "one".
        if value > 1 or (value and converted):
            written = match[0] if converted else match["number"]
            found[written] = set(map(_round, {value, *converted}))
    return found


def numbers_in(code: str) -> set[float]:
    """The literals, and products of them such as `5 * 60`."""
    found: set[float] = set()
    for match in _PRODUCT.finditer(code):
        with suppress(ValueError):
            parts = (part.strip() for part in match[0].split("*"))
            factors = [int(part, 16) if "x" in part.lower() else float(part) for part in parts]
            found.update(map(_round, (*factors, prod(factors))))
    return found


def _round(value: float) -> float:
    return float(f"{value:.12g}")
