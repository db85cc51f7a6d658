"""When to ask again, and how long everyone waits first."""

import re
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime

from ekwscraper.politeness.limits import Limits
from ekwscraper.reading.outcome import Violation

ATTEMPTS = 3
FIRST_BACKOFF, LONGEST_BACKOFF = 0.25, 8.0
CAPTCHA_GAPS, CAPTCHA_SECONDS = 150, 300.0
FOREVER = 100 * 365 * 86400.0


def retry_after(header: str | None, server_date: str | None, now: float) -> float:
    """Seconds to wait. A date is set against the server's own clock, as ours may differ."""
    text = (header or "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return min(float(text), FOREVER)
    if (until := _timestamp(text)) is None:
        return 0
    return min(max(0, until - (_timestamp(server_date or "") or now)), FOREVER)


def _timestamp(text: str) -> float | None:
    try:
        parsed = parsedate_to_datetime(text)
        return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def backoff(attempts: int) -> float:
    return min(FIRST_BACKOFF * float(2 ** min(attempts - 1, 16)), LONGEST_BACKOFF)


def pause_after(violation: Violation, attempts: int, limits: Limits) -> float:
    """For an answer that is not the page. It goes by the starting rate, so a stand-in is quick."""
    if violation.check == "captcha":
        return min(CAPTCHA_GAPS / limits.start, CAPTCHA_SECONDS)
    return min(2 * attempts / limits.start, LONGEST_BACKOFF)


def attempts_for(violation: Violation) -> int:
    return 2 if violation.check == "captcha" else ATTEMPTS


@dataclass
class Outage:
    """A host's transport errors. They cost no page until they have lasted `patience` seconds.

    A page that fails for that long just before another answers was itself broken. From then on,
    a page that fails in the same way is not worth another minute, provided that it fails alone.
    """

    patience: float
    since: float | None = None
    given_up: list[str] = field(default_factory=list)
    """How the pages failed that this outage has cost."""
    of_pages: set[str] = field(default_factory=set)
    witness: str | None = None
    """The URL of the last sound answer."""

    def needs_witness(self, symptom: str, attempts: int) -> bool:
        """Before the last attempt, so that an outage which ends in between costs nothing."""
        return attempts == ATTEMPTS - 1 and symptom in self.of_pages

    def gives_up(self, symptom: str, attempts: int, now: float, is_lone: bool = False) -> bool:
        self.since = now if self.since is None else self.since
        if attempts >= ATTEMPTS and (is_lone or now - self.since >= self.patience):
            self.given_up.append(symptom)
            return True
        return False

    def end(self, at_first_attempt: bool) -> None:
        if at_first_attempt and len(self.given_up) == 1:
            self.of_pages.update(self.given_up)
        self.since, self.given_up = None, []
