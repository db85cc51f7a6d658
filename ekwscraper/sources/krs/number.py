"""KRS numbers: ten digits with no check digit, whose leading zeros spreadsheets drop."""

import re
import unicodedata

from ekwscraper.errors import UserError
from ekwscraper.reading.lists import KeySyntax

_TYPED = re.compile(r"(?:(?:NR|NUMER|KRS)[\s.:#-]*)*([0-9][0-9 ]*)")


def parse_krs(text: str) -> str:
    """The number that a person typed, in its one spelling. Raises UserError if it is none."""
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
    found = _TYPED.fullmatch(unicodedata.normalize("NFKC", visible).upper().strip(" \t\r\n.,;'\""))
    digits = found[1].replace(" ", "") if found else ""
    if not 0 < len(digits) <= 10 or not int(digits):
        raise UserError(f"{text.strip()[:60]!r} is not a KRS number. One has up to ten digits.")
    # The register has handed out under two million numbers.
    if len(digits.lstrip("0")) > 7:
        raise UserError(
            f"{digits} is too high for a KRS number, and may be a NIP or a REGON. "
            "The API finds a company only by its KRS number."
        )
    return digits.zfill(10)


KRS_NUMBERS = KeySyntax(
    noun="KRS number",
    parse=parse_krs,
    header=re.compile(r"((nr|numer)[\W_]*)?krs([ _](number|no|nr))?\W*", re.I),
)
