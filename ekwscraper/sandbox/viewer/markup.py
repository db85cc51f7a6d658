"""The viewer's hundred-column tables, and the values that both views print alike."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from html import escape

from num2words import num2words

from ekwscraper.sandbox.viewer.parts import Basis, Entity, Party, Section

TITLES: dict[Section, str] = {
    "I-O": "DZIAŁ I-O - OZNACZENIE NIERUCHOMOŚCI",
    "I-Sp": "DZIAŁ I-SP - SPIS PRAW ZWIĄZANYCH Z WŁASNOŚCIĄ",
    "II": "DZIAŁ II - WŁASNOŚĆ",
    "III": "DZIAŁ III - PRAWA, ROSZCZENIA I OGRANICZENIA",
    "IV": "DZIAŁ IV - HIPOTEKA",
}
PARTY_LABELS = {
    "treasury": "Skarb Państwa",
    "local_government": "Jednostka samorządu terytorialnego (związek międzygminny)",
    "legal_person": "Inna osoba prawna lub jednostka organizacyjna niebędąca osobą prawną",
    "person": "Osoba fizyczna",
}
MIGRATED = (
    "Wpisy lub części wpisów, ujawnione w księdze wieczystej w toku migracji, które zawierają "
    "treść nie objętą strukturą księgi wieczystej lub projekty wpisów przeniesione z "
    "dotychczasowej księgi wieczystej"
)
LAST_ENTRY = "Ostatni numer aktualnego lub wykreślonego wpisu w danym dziale"
COMMON_SHARE = "UDZIAŁ ZWIĄZANY Z WŁASNOŚCIĄ LOKALU"
USUFRUCT_UNTIL, USUFRUCT_USE = "2089-12-05", "DZIAŁKA GRUNTU ZABUDOWANA"


def td(style: str, span: int, html: object = "", rows: int = 1) -> str:
    tall = f' rowspan="{rows}"' if rows > 1 else ""
    return f'<td class="cs{style}" width="{span}%"{tall} colspan="{span}">{html}</td>'


def band(style: str, html: str = "") -> str:
    """A row of one cell."""
    return td(style, 100, html)


def table(rows: Iterable[str]) -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table class="tbOdpis" cellspacing="0" width="100%">\n{body}\n</table>\n<br>\n'


def title(heading: str, empty: bool = False) -> str:
    rows = [band("EmptyLine"), band("TTytul", heading)]
    return table([*rows, band("BCDane", "BRAK WPISÓW")] if empty else rows)


def text(value: object) -> str:
    return escape(str(value), quote=False)


def party_kind(party: Party) -> str:
    return party.kind if isinstance(party, Entity) else "person"


def numbers(bases: Iterable[Basis]) -> str:
    return ", ".join(map(str, sorted({basis.number for basis in bases}))) or "---"


def spaced(number: str) -> str:
    return number.replace("/", " / ")


def decimal(value: Decimal) -> str:
    return str(value).replace(".", ",")


def in_words(amount: Decimal) -> str:
    whole, cents = divmod(int(amount * 100), 100)
    words: str = num2words(whole, lang="pl").upper()
    return f"{words} {cents:02}/100" if cents else words


def currency(code: str) -> str:
    return "ZŁ" if code == "PLN" else code


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}"


def exact_moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d-%H.%M.%S.%f}"
