"""The analyst's desk in a browser."""

from ekwscraper.web.desk import checking, lists, reports
from ekwscraper.web.desk.common import blueprint

__all__ = ["NAVIGATION", "blueprint", "checking", "lists", "reports"]

NAVIGATION = [("Register desk", "desk.index")]
