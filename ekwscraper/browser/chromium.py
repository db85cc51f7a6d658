"""One Chromium process under scrapy-playwright, from its launch until it is closed or killed."""

import asyncio
import os
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.async_api import BrowserContext, Page, Route, WebSocketRoute
from playwright.async_api import Error as BrowserError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_playwright.handler import DEFAULT_CONTEXT_NAME, ScrapyPlaywrightDownloadHandler

from ekwscraper.errors import UserError

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
LAUNCH_SECONDS, CLOSE_SECONDS = 60, 5
FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    # No route sees a preconnect, a worker's socket or WebRTC. They all go to a proxy whose name,
    # like every other, does not resolve.
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy",
)


def find_chromium(source: str) -> str:
    if named := os.environ.get("EKWSCRAPER_CHROMIUM", "").strip().strip('"'):
        if found := shutil.which(Path(named).expanduser()):
            return str(found)
        raise UserError(f"EKWSCRAPER_CHROMIUM names {named}, which is no program.")
    if found := next(filter(None, map(shutil.which, NAMES)), None):
        return found
    raise UserError(
        f"{source} needs a browser, and there is no chromium on PATH. Install it (on Debian: "
        "apt install chromium), or name its program in EKWSCRAPER_CHROMIUM."
    )


class Chromium(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Its private methods run in Playwright's event loop, which on Windows is another."""

    def __init__(self, crawler: Crawler, program: str, user_agent: str) -> None:
        super().__init__(crawler)
        self.tabs, self._user_agent = 0, user_agent
        self._process: psutil.Process | None = None
        self.config.navigation_timeout_ms = 0  # The renderer keeps the time.
        self.config.restart_disconnected_browser = False
        self.config.cdp_url = self.config.connect_url = None
        own = self.config.launch_options
        self.config.launch_options = own | {
            "executable_path": program,
            "args": [*own.get("args", ()), *FLAGS],
            "env": {n: v for n, v in os.environ.items() if not n.startswith("EKWSCRAPER_")},
            "handle_sigint": False,
        }

    @property
    def is_running(self) -> bool:
        return bool(self.browser.is_connected())

    async def open(self) -> None:
        try:
            async with asyncio.timeout(LAUNCH_SECONDS):
                await self._maybe_future_from_coro(self._open())
        except (BrowserError, TimeoutError) as error:
            await self.end()
            reason = str(error).partition("\n")[0] or "it does not answer"
            program = self.config.launch_options["executable_path"]
            raise UserError(
                f"The browser {program} does not start: {reason}. "
                "Name a working Chromium in EKWSCRAPER_CHROMIUM."
            ) from None

    async def in_a_tab(self, work: Callable[[Page], Awaitable[bytes]]) -> bytes:
        self.tabs += 1
        result: bytes = await self._maybe_future_from_coro(self._in_a_tab(work))
        return result

    async def end(self) -> None:
        """Asks first, and then kills. Only the process that it launched, and its children."""
        family = []
        if self._process:
            with suppress(psutil.Error):
                family = [self._process, *self._process.children(recursive=True)]
        closing = asyncio.ensure_future(self.close())
        closing.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait([closing], timeout=CLOSE_SECONDS / 5)
        for process in family:
            with suppress(psutil.Error):
                process.kill()
        await asyncio.wait([closing], timeout=CLOSE_SECONDS)

    async def _open(self) -> None:
        await self._launch()
        wrapper = await self._create_browser_context(
            DEFAULT_CONTEXT_NAME,
            {"user_agent": self._user_agent, "service_workers": "block", "accept_downloads": False},
        )
        context: BrowserContext = wrapper.context
        # What no tab of ours answers comes from a popup.
        await context.route("**", _refuse)
        await context.route_web_socket("**", _hang_up)
        session = await self.browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        self._process = psutil.Process(next(p["id"] for p in processes if p["type"] == "browser"))

    async def _in_a_tab(self, work: Callable[[Page], Awaitable[bytes]]) -> bytes:
        if DEFAULT_CONTEXT_NAME not in self.context_wrappers:
            raise BrowserError("The browser has gone.")
        page: Page = await self._create_page(Request("about:blank"), self._crawler.spider)
        try:
            return await work(page)
        finally:
            for tab in page.context.pages:
                await tab.close()

    async def _close(self) -> None:
        """As shipped, a browser that has died leaves Playwright's own process behind."""
        with suppress(BrowserError, AttributeError):
            await self.browser.close()
        await self.browser_provider.close()


async def _refuse(route: Route) -> None:
    with suppress(BrowserError):
        await route.abort()


async def _hang_up(socket: WebSocketRoute) -> None:
    with suppress(BrowserError):
        await socket.close()
