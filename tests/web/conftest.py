import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from ekwscraper.store import open_store
from ekwscraper.web.app import create_app
from ekwscraper.web.guards import Access
from ekwscraper.web.server import listen

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]


@pytest.fixture
def client(product):
    """Without a socket. Its posts come from the server's own pages."""
    with open_store() as store:
        client = create_app(store).test_client()
        client.environ_base["HTTP_ORIGIN"] = "http://localhost"
        yield client


@pytest.fixture
def serving(product):
    """The real server, in a thread: `with serving(Access(...)) as url`."""

    @contextmanager
    def serve(access=None):
        with open_store() as store:
            server, url = listen(store, access or Access(), 0)
            thread = threading.Thread(target=server.run, daemon=True)
            thread.start()
            try:
                yield url
            finally:
                server.task_dispatcher.shutdown()
                server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
                thread.join(10)

    return serve


@pytest.fixture
def site(serving):
    with serving() as url:
        yield url


# Not for the session: Playwright's event loop would stay running under other tests.
@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def tab(browser):
    with browser.new_context(locale="en-GB") as context:
        context.set_default_timeout(30_000)
        yield context.new_page()
