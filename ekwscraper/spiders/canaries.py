"""Fetches a source's pinned pages before anything else."""

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ekwscraper.hosts import origin_of
from ekwscraper.reading.source import Dossier
from ekwscraper.runs.canaries import Canary, canaries, findings, hear, objection
from ekwscraper.runs.case import Case, validate
from ekwscraper.spiders.fetching import Stop, Unfetched

if TYPE_CHECKING:
    from ekwscraper.spiders.base import SourceSpider


async def check_canaries(spider: "SourceSpider") -> None:
    """Raises Stop if more than one fails."""
    opened = spider.opened
    table = canaries(opened.store, spider.source.name)
    pinned = await spider.offload(lambda: list(table.values()))
    # Other options ask for other parts of a record, which a canary knows nothing of.
    pinned = [canary for canary in pinned if canary.options == spider.options]
    if not pinned:
        return
    cases = [await _revisit(spider, canary) for canary in pinned]
    for canary, case in zip(pinned, cases, strict=True):
        hear(canary, case)
    await spider.offload(table.put, {canary.key: canary for canary in pinned})
    opened.run.findings += findings(spider.source.name, pinned)
    if violation := objection(pinned):
        # They are all that a repair of the selectors has to go on.
        await spider.offload(opened.quarantine, cases)
        raise Stop(violation)


async def _revisit(spider: "SourceSpider", canary: Canary) -> Case:
    url = canary.url
    subject = canary.subject if spider.source.lookup else _here(spider, canary.subject)
    try:
        pages = await spider.revisit(subject, _here(spider, url), canary.role or "item")
    except Unfetched as failure:
        return spider.unfetched(subject, failure)
    return validate(spider.source, Case(Dossier(subject, pages, spider.options)))


def _here(spider: "SourceSpider", url: str) -> str:
    """A stand-in gets a new port each time."""
    if origin_of(url) != "loopback":
        return url
    return urlsplit(url)._replace(netloc=urlsplit(spider.base_url).netloc).geturl()
