"""`scrapy crawl` with this project's report and exit codes."""

import argparse
import asyncio
from contextlib import suppress

from scrapy import signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from ekwscraper.cli.report import print_report
from ekwscraper.cli.terminal import print_error, progress_bar, stderr, stdout
from ekwscraper.errors import Interrupted, UserError
from ekwscraper.extensions.lifecycle import RunLifecycle
from ekwscraper.store.rows import Verdict


class Command(crawl.Command):
    def short_desc(self) -> str:
        return "Crawl a source, audit the run and publish it"

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise UsageError("name one source; `scrapy list` shows them")
        try:
            self.exitcode = self._crawl(self._create_crawler(args[0]), opts.spargs)
        except UserError as error:
            print_error(error)
            self.exitcode = error.exit_code

    def _crawl(self, crawler: Crawler, arguments: dict[str, str]) -> int:
        failure = self._drive(crawler, arguments)
        lifecycle = None
        with suppress(RuntimeError):  # The crawler failed before it had extensions.
            lifecycle = crawler.get_extension(RunLifecycle)
        if lifecycle is None:
            raise failure or UserError("The RunLifecycle extension must stay enabled.")
        with lifecycle.resources:
            opened = lifecycle.spider.opened
            if error := failure or lifecycle.spider.error:
                raise error
            if opened.run.verdict is Verdict.RUNNING:
                raise Interrupted("The crawl was cut short. The same command continues it.")
            feeds_stdout = any(str(uri) == "stdout:" for uri in crawler.settings.getdict("FEEDS"))
            console = stderr() if feeds_stdout else stdout()
            print_report(console, opened.store, opened.source, opened.run)
            return opened.run.verdict.exit_code

    def _drive(self, crawler: Crawler, arguments: dict[str, str]) -> BaseException | None:
        assert self.crawler_process
        task = self.crawler_process.crawl(crawler, **arguments)
        assert isinstance(task, asyncio.Task)
        with progress_bar(f"Crawling {crawler.spidercls.name}") as progress:
            done = 0

            def advance() -> None:
                nonlocal done
                done += 1
                progress(done, max(done, getattr(crawler.spider, "expected", 0)))

            crawler.signals.connect(advance, signals.item_dropped)
            self.crawler_process.start()
        return task.exception() if task.done() and not task.cancelled() else None
