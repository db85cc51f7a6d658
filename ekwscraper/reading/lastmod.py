"""How long a site may go on changing a page without changing the `lastmod` that it gives."""

import re
from datetime import UTC, datetime, time, timedelta

_LATEST_ZONE = timedelta(hours=12)
_PERIODS = {4: timedelta(days=366), 7: timedelta(days=31), 10: timedelta(days=1)}
"""By the length of a year, a month and a date."""


def is_settled(lastmod: str, fetched: datetime) -> bool:
    """Whether a page that was fetched then holds every change with this `lastmod`.

    A date hides a second change on the same day. What is no time, such as a revision, hides none.
    """
    is_partial = re.fullmatch(r"20\d\d(-\d\d)?", lastmod) is not None
    if not (is_partial or re.match(r"\d{4}-\d\d-\d\d", lastmod)):
        return True
    try:
        start = datetime.fromisoformat(f"{lastmod}-01-01"[:10] if is_partial else lastmod)
    except ValueError:
        return False
    # Many sites write a date as its midnight, and in the wrong zone.
    if start.time() == time():
        period = _PERIODS.get(len(lastmod), _PERIODS[10]) + _LATEST_ZONE
    else:
        period = timedelta(seconds=1 if start.second else 60)
        period += timedelta() if start.tzinfo else _LATEST_ZONE
    return fetched - start.replace(tzinfo=start.tzinfo or UTC) > period
