"""End-of-life dates from a checkout of endoflife.date's repository."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from trueup.model import Source, TrueupError
from trueup.model.calendar import OPEN, Calendar
from trueup.text.front_matter import read_front_matter

_DAY = r"\d{4}-\d\d-\d\d"
_RELEASED = re.compile(rf"(?m)^ +latestReleaseDate: *({_DAY})")


def read_calendar(folder: str, products: Iterable[str]) -> Calendar:
    """Its day is that of the newest release in the checkout."""
    try:
        pages = {
            path.stem: Source.decode(path.name, path.read_bytes()).text
            for path in Path(folder, "products").glob("*.md")
        }
        if not (days := [day for text in pages.values() for day in _RELEASED.findall(text)]):
            raise ValueError("no `products/*.md` has a release; name a checkout of endoflife.date")
        ends = {name: _ends(name, pages[name]) for name in products if name in pages}
        return Calendar(date.fromisoformat(max(days)), ends)
    except (OSError, ValueError) as error:
        raise TrueupError(f"can't read end-of-life dates from {folder}: {error}") from error


def _ends(name: str, page: str) -> dict[str, date]:
    header = read_front_matter(page)
    if not header or header.error or "releases" not in header.fields:
        raise ValueError(f"`products/{name}.md` has no list of releases")
    ends = {}
    for release in header.fields["releases"].items:
        line, end = (release.get(key) for key in ("releaseCycle", "eol"))
        # A line that has ended on no known day is left out, and counts as ended with a later one.
        if line and end and re.fullmatch(r"\d+(?:\.\d+)*", line.text):
            if end.text == "false":
                ends[line.text] = OPEN
            elif re.fullmatch(_DAY, end.text):
                ends[line.text] = date.fromisoformat(end.text)
    return ends
