"""Land register numbers in a notice, as it writes them. A wrong one is never corrected."""

import re
from collections.abc import Iterator

from ekwscraper.sources.ekw.number import find_numbers, is_valid
from ekwscraper.sources.notices.findings import LEAD_IN_CHARS, Finding, passage

# Wider than a true number, so that one with a slip of the keyboard is reported and not missed.
# What goes on with another slash and digit is a journal number.
_NUMBER = re.compile(
    r"(?:(?<![^\W\d])|(?<=KW)|(?<=nr))([A-Z]{2} ?[\dIl] ?[A-Z])"
    r"(?:\s*[/\\-]\s*([\dO](?:\s?[\dO]){0,9})\s*[/\\-]\s*|[ /]?(\d{8})[ /])(\d)(?!\d|\s*/\s*\d)",
    re.I,
)


def find_registers(text: str) -> Iterator[Finding]:
    for number in _NUMBER.finditer(text):
        written = "".join(f"{number[1]}/{number[2] or number[3]}/{number[4]}".upper().split())
        spelled = next(iter(find_numbers(written)), None)
        if spelled is None and sum(map(str.isdecimal, written)) < 6:
            continue
        words = passage(text, number.start() - LEAD_IN_CHARS, *number.span())
        finding = Finding(spelled or written, *number.span(), "", words)
        if spelled and is_valid(spelled):
            yield finding.confirmed("check digit")
        else:
            fault = "has a wrong check digit" if spelled else "is not written as a register number"
            yield finding.doubted(f"{finding.value} {fault}.", 0)
