from datetime import datetime

from playwright.sync_api import sync_playwright

from ekwscraper.sandbox.server import Reply, serving
from ekwscraper.sandbox.viewer import WARSAW, clean, render

AT = datetime(2026, 5, 4, 10, tzinfo=WARSAW)
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]
CATCH = "addEventListener('paste', e => { window.html = e.clipboardData.getData('text/html') })"


def copy(tab, url, narrowing=""):
    tab.goto(url)
    tab.evaluate(CATCH)
    tab.keyboard.press("ControlOrMeta+A")
    tab.evaluate(f"() => {{ {narrowing} }}")
    tab.keyboard.press("ControlOrMeta+C")
    tab.keyboard.press("ControlOrMeta+V")
    return tab.evaluate("window.html")


def test_a_copied_tab_is_provably_whole_and_half_a_tab_is_not(chromium, record, refused):
    register = clean(1, "flat")
    register.add_mortgage(1000)
    pages = render(register, AT)
    with (
        serving(lambda request: Reply(pages.get(request.path[1:], ""))) as server,
        sync_playwright() as playwright,
    ):
        tab = playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()
        copied = pages | {role: copy(tab, f"{server.url}/{role}") for role in ("result", "IV")}
        up_to_title = "getSelection().extend(document.querySelector('.csTTytul'), 1)"
        half = copy(tab, f"{server.url}/IV", up_to_title)
    fields = record(*copied.values()).fields
    assert (fields["closure"], fields["mortgages"][0]["amount"]) == ("open", "1000.00")
    assert refused(*(copied | {"IV": half}).values()) == ["cut_off"]
