"""Rewrite the end-of-life dates that ship with trueup.

usage: python scripts/refresh_end_of_life.py CHECKOUT_OF_ENDOFLIFE_DATE
"""

import sys
from pathlib import Path

from trueup.auditors.health.end_of_life import product_pages
from trueup.services.end_of_life_folder import read_calendar

TABLE = Path(__file__).parent.parent / "src/trueup/auditors/health/data/end_of_life.toml"
HEADER = """\
# The day on which each release line gets its last security fix, as the contributors to
# endoflife.date had published it. The year 9999 means that no end is planned.
# scripts/refresh_end_of_life.py writes this file.
"""

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    calendar = read_calendar(sys.argv[1], product_pages())
    tables = (
        f"\n[ends.{name}]\n" + "".join(f'"{line}" = {day}\n' for line, day in ends.items())
        for name, ends in calendar.ends.items()
    )
    text = f"{HEADER}\nas_of = {calendar.as_of}\n{''.join(tables)}"
    TABLE.write_text(text, encoding="utf-8", newline="\n")
