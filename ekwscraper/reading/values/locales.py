"""Locales by name. Babel is loaded on first use, as many commands never read a value."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

MACHINE = "en_US_POSIX"
"""The notation of schema.org markup and data attributes: 1299.00 and ISO dates."""


@cache
def cldr(name: str) -> "Locale":
    from babel import Locale

    return Locale.parse(name)


def check_locale(name: str) -> str:
    """The locale's name as CLDR spells it. Raises ValueError if there is none."""
    from babel import UnknownLocaleError

    try:
        return str(cldr(name.strip().replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise ValueError(
            f"{name!r} is not a locale. Write a language and a country, such as pl_PL or en_GB."
        ) from None
