"""When release lines get their last security fix."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

# The end of a line for which none is planned.
OPEN = date.max


class Calendar(NamedTuple):
    # The dates are compared with this day, never with the clock.
    as_of: date
    # By product, as endoflife.date spells it, and by release line.
    ends: Mapping[str, Mapping[str, date]]
