"""Keeps records and pages out of the log."""

import logging
from typing import Any

from scrapy.logformatter import LogFormatter, LogFormatterResult


class ItemFreeLogFormatter(LogFormatter):
    def scraped(self, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        return None

    def dropped(self, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        return None

    def item_error(self, *args: Any, **kwargs: Any) -> LogFormatterResult:
        # The run ends with this error, and the command then reports it once.
        return {"level": logging.DEBUG, "msg": "A pipeline failed", "args": {}}
