"""Whether the release line of a pinned runtime or framework has ended."""

from collections.abc import Mapping
from datetime import date

from trueup.auditors.health.pins import Pin, leading_numbers
from trueup.auditors.health.tables import table
from trueup.model.calendar import Calendar


def product_pages() -> list[str]:
    return [entry["page"] for entry in table("deployment")["products"].values()]


def shipped_calendar() -> Calendar:
    return Calendar(**table("end_of_life"))


def ends_of(product: str, calendar: Calendar) -> Mapping[str, date]:
    entry = table("deployment")["products"].get(product)
    return calendar.ends.get(entry["page"], {}) if entry else {}


def ended(pin: Pin, calendar: Calendar) -> str | None:
    """Word when the pinned release line ended, if it has."""
    as_of = calendar.as_of
    days = {leading_numbers(line): day for line, day in ends_of(pin.product, calendar).items()}
    names = table("deployment")["code_names"].get(pin.product, {})
    version = leading_numbers(names.get(pin.version.partition("-")[0].lower(), pin.version))
    for line, day in days.items():
        if version[: len(line)] == line:
            name = f"{pin.product} {'.'.join(map(str, line))}"
            return f"{name} reached its end of life on {day}" if day <= as_of else None
    # `python:3` is older than no line, as it may stand for any of them.
    later = [day for line, day in days.items() if version and version < line[: len(version)]]
    is_open = any(line[: len(version)] == version and day > as_of for line, day in days.items())
    if later and not is_open and min(later) <= as_of:
        name = f"{pin.product} {'.'.join(map(str, version))}"
        return f"{name} is past its end of life, which a later release reached on {min(later)}"
    return None
