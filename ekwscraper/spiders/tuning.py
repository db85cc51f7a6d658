"""Which settings a crawl may change, and which hold its guards in place."""

from math import isfinite

from scrapy.settings import BaseSettings

from ekwscraper import settings as project
from ekwscraper.errors import UserError
from ekwscraper.politeness.conduct import Tuning

_COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "DOWNLOAD_HANDLERS", "EXTENSIONS", "ITEM_PIPELINES")
_SWITCHES = (
    "DOWNLOAD_VERIFY_CERTIFICATES",
    "DNSCACHE_ENABLED",
    "HTTPCACHE_ENABLED",
    "HTTPPROXY_ENABLED",
    "REMOTE_CONTROL_ENABLED",
    "TELNETCONSOLE_ENABLED",
)


def tuning_of(settings: BaseSettings) -> Tuning:
    """Raises UserError if `-s` or `custom_settings` removed a guard. Adding components is fine."""
    for name in _COMPONENTS:
        for key, value in getattr(project, name).items():
            if settings.getdict(name).get(key, ...) != value:
                raise UserError(f"{name} must keep {key} as the project sets it.")
    for name in _SWITCHES:
        if settings.getbool(name) != (wanted := getattr(project, name)):
            raise UserError(
                f"{name} must stay {wanted}. docs/crawling.md says what to use instead."
            )
    _number(settings, "RETRY_PATIENCE", 0)
    return Tuning(
        _number(settings, "DOWNLOAD_TIMEOUT", 0.01),
        _number(settings, "THROTTLE_MAX_WAIT", 0),
        int(_number(settings, "BREAKER_FAILURES", 1)),
        _number(settings, "BREAKER_COOL_DOWN", 0),
    )


def _number(settings: BaseSettings, name: str, least: float) -> float:
    try:
        if isfinite(value := settings.getfloat(name)) and value >= least:
            return value
    except ValueError:
        pass
    raise UserError(f"{name} must be a number from {least:g} up, not {settings.get(name)!r}.")
