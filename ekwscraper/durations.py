"""A length of time as a person types it: 90m, 36h, 7d, 2 weeks."""

import re
from datetime import timedelta

from ekwscraper.errors import UserError

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def parse_duration(typed: str, option: str) -> timedelta:
    match = re.fullmatch(r"\s*(\d{1,5}(?:\.\d+)?)\s*([A-Za-z]+)\s*", typed)
    # A capital M could mean months.
    if match and match[2] != "M":
        unit = _UNITS.get(match[2][0].lower(), "")
        if unit.startswith(match[2].lower()) and float(match[1]) < 50_000:
            return timedelta(**{unit: float(match[1])})
    raise UserError(f"{option} takes a time such as 90m, 36h, 7d or 2w, not {typed!r}.")
