"""What a pinned record is expected to say, and whether it still does."""

from collections.abc import Mapping
from typing import Any

from ekwscraper.audit.columns import kind_of, number
from ekwscraper.reading.outcome import Fields

AMOUNT_TOLERANCE = 0.5
"""Wide enough for a sale. A canary is there to catch a wrong page or a wrong unit."""


def default_tolerances(fields: Fields) -> dict[str, float]:
    """Texts and amounts. Stock, flags, dates and lists change in the ordinary course."""
    by_kind = {"text": 0.0, "amount": AMOUNT_TOLERANCE}
    plain = {name: v for name, v in fields.items() if v and isinstance(v, str | int | float)}
    return {name: by_kind[kind] for name, v in plain.items() if (kind := kind_of(v)) in by_kind}


def departures(expected: Fields, tolerances: Mapping[str, float], found: Fields) -> list[str]:
    """The fields that are not as expected. A tolerance is a share of the expected number."""
    return [
        name
        for name, value in expected.items()
        if not _is_within(value, found.get(name), tolerances.get(name, 0.0))
    ]


def _is_within(expected: Any, found: Any, tolerance: float) -> bool:
    old, new = number(expected), number(found)
    if old is None or new is None:
        return bool(expected == found)
    return abs(new - old) <= tolerance * abs(old) * (1 + 1e-9)
