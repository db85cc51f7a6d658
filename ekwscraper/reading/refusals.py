"""The refusals that every reader makes."""

from ekwscraper.reading.outcome import Diagnosis, Refusal, Violation


def changed(check: str, message: str, field: str = "") -> Refusal:
    return Refusal(Violation(check, Diagnosis.LAYOUT_CHANGED, message, field=field))


def implausible(check: str, message: str) -> Refusal:
    return Refusal(Violation(check, Diagnosis.IMPLAUSIBLE_VALUES, message))


def misidentified(check: str, message: str) -> Refusal:
    return Refusal(Violation(check, Diagnosis.IDENTITY, message))
