"""Keeps PESEL numbers and parents' names out of text."""

import re

OMITTED = "[omitted]"

_NAME = r"(?!ORAZ\b|PESEL\b)[^\W\d_]{3,}(?:-[^\W\d_]+)?"
# Either parent may have two given names; the mother's second cannot be told from what follows.
_COUPLE = rf"{_NAME}(?:(?: {_NAME})? (?:I|ORAZ) {_NAME}| ?, ?{_NAME}(?= ?(?:[,;.)]|PESEL|$)))?"
_CHILD = r"\b(?:SYN(?:A|OWI|EM|U|OWIE|ÓW|OM)?|C[ÓO]R(?:K[AIĘĄ]|CE|EK|KOM|\.)|DZIEC(?:I|IOM|KO)):? "
# Not the end of S.C. or K.P.C., nor the initial in a street's name.
_INITIAL = r"(?<![\w./])(?<!\b\w\. )(?<!\b(?:UL|AL|PL|OS|IM)\. )(?<!REP\. )[SC](?:\. ?|/)"
_PARENT = r"\b(?:RODZIC(?:E|ÓW)|OJCIEC|OJCA|MATKA|MATKI)\b ?[:-]? ?(?!I MATKI)"
_PARENTS = re.compile(rf"({_CHILD}|{_INITIAL}|{_PARENT})(?!MATK){_COUPLE}", re.IGNORECASE)
_BOTH_PARENTS = re.compile(rf"({_CHILD}|{_INITIAL}){_NAME} I {_NAME}", re.IGNORECASE)
# NAME (FATHER, MOTHER). Rooms, services, ways and charges are listed in the same way.
_THING = (
    r"(?i:POK[OÓ]|KUCHNI|ŁAZIEN|PIWNIC|GARAŻ|BUDYN|DZIAŁK|ŁĄK|PASTWISK|DROG|PRZE[CDJS]|DO[JS]"
    r"|WOD|GAZ|KANALIZ|ENERG|ODSET|KOSZT|KAPITAŁ|PROWIZ|OPŁAT|POLSK)"
)
_CAPITAL = "[A-ZÀ-ÞĄĆĘŁŃŚŹŻ]"
_GIVEN = rf"(?!{_THING})(?={_CAPITAL}){_NAME}"
_BRACKETED_PARENTS = re.compile(
    rf"(\b{_CAPITAL}[^\W\d_]+,? ?\( ?){_GIVEN}(?: {_GIVEN})?(?: ?[,;/] ?| [Ii] )"
    rf"{_GIVEN}(?: {_GIVEN})?(?<=[AYIayi])(?= ?(?:\)|[,;]? ?(?:PESEL|UR\b|\d{{11}})))"
)

_BIRTH_DATE = r"\d\d(?:[02468][1-9]|[13579][012])(?:0[1-9]|[12]\d|3[01])"
_LABELLED_PESEL = re.compile(r"(PESEL\D{0,20}?)\d(?:[ -]?\d){8,11}", re.IGNORECASE)
_BARE_PESEL = re.compile(rf"(?<!\d){_BIRTH_DATE}\d{{5}}(?!\d)")
# How the viewer itself prints a person: name, father, mother, PESEL.
_LISTED_PARENTS = re.compile(rf"(, ){_NAME}, {_NAME}, \d{{11}}(?!\d)")

_PERSONAL_LABEL = re.compile(r"pesel|\bojc|\bmatk|rodzic|fizyczn", re.IGNORECASE)
_ENTERED_TEXT = re.compile(r"\b[A-ZÀ-ÞĄĆĘŁŃŚŹŻ]{2,}\b(?:\W+[A-ZÀ-ÞĄĆĘŁŃŚŹŻ]+\b)*|\d{6,}")


def redact(text: str) -> str:
    return _redact(text, _PARENTS)


def redact_name(text: str) -> str:
    """Firms have sons, mothers and initials in their names, so only a pair of parents goes."""
    return _redact(text, _BOTH_PARENTS)


def _redact(text: str, parents: re.Pattern[str]) -> str:
    for pattern in (_LISTED_PARENTS, parents, _BRACKETED_PARENTS, _LABELLED_PESEL):
        text = pattern.sub(rf"\1{OMITTED}", text)
    return _BARE_PESEL.sub(OMITTED, text)


def redact_field(label: str, text: str) -> str:
    """The text of a field whose label may announce personal data that the text does not."""
    personal = _PERSONAL_LABEL.search(label)
    if not personal:
        return redact(text)
    name_comes_first = "," in label[: personal.start()] and "," in text
    return f"{redact(text.partition(',')[0])}, {OMITTED}" if name_comes_first else OMITTED


def quote(text: str) -> str:
    """Text that was not understood, for a message.

    A name out of place looks like any other word. Entries are in capitals and the viewer's own
    wording is not, so capitals are left out.
    """
    return repr(_ENTERED_TEXT.sub("…", redact(text))[:100])
