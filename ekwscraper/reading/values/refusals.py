"""The reasons for which a value is refused."""

from ekwscraper.reading.outcome import Diagnosis, Refusal, Violation


def foreign(check: str, text: str, reason: str) -> Refusal:
    """A value in another notation, currency or encoding than the declared one."""
    return Refusal(Violation(check, Diagnosis.LOCALE, f"{_quoted(text)} {reason}"))


def implausible(check: str, text: str, reason: str) -> Refusal:
    """Text that is no such value in any notation."""
    return Refusal(Violation(check, Diagnosis.IMPLAUSIBLE_VALUES, f"{_quoted(text)} {reason}"))


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 80 else f"{text[:79]}…")
