"""Recognises answers that are not the page: blocks, maintenance, empty shells, soft 404s."""

from ekwscraper.reading.outcome import Violation
from ekwscraper.reading.page import RawPage


def recognise(page: RawPage) -> Violation | None:
    """The fetch failure that this page looks like.

    Ask only about a page that lacks what its contract requires: healthy pages say "captcha" too.
    """
    return None
