"""What can go wrong with an answer."""

import re
from dataclasses import dataclass
from enum import StrEnum

from ekwscraper.sandbox.server import RESET, Reply
from ekwscraper.sandbox.viewer import pages


class Fault(StrEnum):
    REDESIGNED = "redesigned"
    """The entries are cards, no longer table rows. The title above them is as it was."""
    EMPTIED = "emptied"
    """The title, and nothing under it."""
    WRONG_SUM = "wrong_sum"
    """A sum loses a digit, and its words stay."""
    WRONG_SECTION = "wrong_section"
    WRONG_REGISTER = "wrong_register"
    CUT_OFF = "cut_off"
    BLOCKED = "blocked"
    """The firewall's rejection, with status 200."""
    FORBIDDEN = "forbidden"
    CAPTCHA = "captcha"
    MAINTENANCE = "maintenance"
    APPLICATION_ERROR = "application_error"
    SESSION_EXPIRED = "session_expired"
    """The session is forgotten, and the answer is the search form."""
    SERVER_ERROR = "server_error"
    RESET = "reset"


@dataclass
class Injection:
    fault: Fault
    role: str | None
    number: str | None
    times: int | None

    def strikes(self, role: str, number: str | None) -> bool:
        if self.role not in (None, role) or self.number not in (None, number) or self.times == 0:
            return False
        self.times = None if self.times is None else self.times - 1
        return True


def _plain(title: str, body: str, status: int = 200) -> Reply:
    return Reply(f"<html><head><title>{title}</title></head><body>{body}</body></html>", status)


_INSTEAD = {
    Fault.BLOCKED: _plain(
        "Request Rejected",
        "The requested URL was rejected. Please consult with your administrator.<br><br>"
        "Your support ID is: 9800000000000000001",
    ),
    Fault.FORBIDDEN: _plain(
        "Access Denied", "<h1>Access Denied</h1>Error 15. Incident ID: 98", 403
    ),
    Fault.CAPTCHA: Reply(pages.form([], captcha=True)),
    Fault.MAINTENANCE: _plain("Przerwa serwisowa", "<h1>Trwa przerwa serwisowa.</h1>"),
    Fault.APPLICATION_ERROR: Reply(pages.application_error()),
    Fault.SESSION_EXPIRED: Reply(pages.form([])),
    Fault.SERVER_ERROR: _plain("Service Unavailable", "HTTP Status 503", 503),
    Fault.RESET: Reply(status=RESET),
}
_ENTRIES = re.compile(r'(<div id="contentDzialu">.*?</table>)(.*)(</div>\n<table)', re.S)


def spoil(html: str, fault: Fault | None) -> Reply:
    """The answer that a visitor gets in place of this page."""
    if fault is not None and fault in _INSTEAD:
        return _INSTEAD[fault]
    if fault is Fault.CUT_OFF:
        html = html[: len(html) * 4 // 5]
    elif fault is Fault.EMPTIED:
        html = _ENTRIES.sub(r"\1\3", html)
    elif fault is Fault.REDESIGNED:
        html = _ENTRIES.sub(lambda found: found[1] + _as_cards(found[2]) + found[3], html)
    elif fault is Fault.WRONG_SUM:
        html = re.sub(r"\d(,\d\d</)", r"\1", html)
    return Reply(html)


def _as_cards(tables: str) -> str:
    for old, new in (("table", "section"), ("tr", "div"), ("td", "span")):
        tables = re.sub(rf"<(/?){old}\b[^>]*>", rf"<\1{new}>", tables)
    return tables
