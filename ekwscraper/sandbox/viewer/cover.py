"""The cover of the full view."""

from ekwscraper.sandbox.viewer import markup as m
from ekwscraper.sandbox.viewer import rubrics as r
from ekwscraper.sandbox.viewer.markup import band, table, td
from ekwscraper.sandbox.viewer.register import Register

_HEAD = (
    td("COpis", 45, "Numer i nazwa pola")
    + td("CMOpis", 10, "Indeks zmiany")
    + td("COpis", 45, "Treść pola")
)


def content(register: Register) -> str:
    opened, closure = m.exact_moment(register.bases[0].entered), register.closure
    style = "Mark" if closure else "Dane"

    def field(place: int, label: str, *values: str, index: str = "---") -> list[str]:
        changes = ["---"] * (len(values) - 1) + [index]
        versions = [
            td("Opis", 5, f"{n}.") + td(style, 10, change) + td(style, 45, value)
            for n, (change, value) in enumerate(zip(changes, values, strict=True), 1)
        ]
        return r.beside(f"{place}.", 4, r.beside(label, 36, versions))

    def fixed(place: int, label: str) -> str:
        cells = td("Opis", 4, f"{place}.") + td("Opis", 41, label)
        return cells + td("Opis", 10, "---") + td(style, 45, opened)

    def rubric(name: str) -> list[str]:
        return [band("EmptyLine"), r.heading(name), r.BREAK, _HEAD]

    rows = [
        *_identity(register),
        *field(3, "Typ księgi", register.type),
        *rubric("Rubryka 0.2 - Dane o założeniu księgi wieczystej"),
        *field(1, "Stan w czasie założenia", "ZAŁOŻENIE KSIĘGI WIECZYSTEJ"),
        fixed(2, "Chwila zapisania księgi"),
        fixed(3, "Chwila ujawnienia księgi"),
        *field(4, "Data założenia dotychczasowej księgi wieczystej", "---"),
        *rubric("Rubryka 0.3 - Dane o zamknięciu księgi wieczystej"),
    ]
    when, why = "Chwila zamknięcia księgi", "Podstawa zamknięcia księgi"
    start, change = m.title("OZNACZENIE KSIĘGI WIECZYSTEJ"), "Rubryka 0.4 - Podstawa zmiany"
    if not closure:
        rows += field(1, when, "---") + field(2, why, "---")
        return start + table(rows) + r.empty(change) + r.applications([])
    reason = f"KSIĘGĘ ZAMKNIĘTO, BO CAŁĄ NIERUCHOMOŚĆ PRZYŁĄCZONO DO KW {closure.moved_to}"
    rows += field(1, when, m.exact_moment(closure.basis.entered), index="1")
    rows += field(2, why, "---", reason, index="1")
    facts = {"Dane o wniosku": r.journal(closure.basis.journal), "1. Podstawa zmiany": reason}
    lines = [
        td("Opis", 33, k) + td(style, 10, "---") * 2 + td(style, 35, v) for k, v in facts.items()
    ]
    grounds = [
        r.heading(change),
        r.BREAK,
        *r.head(td("COpis", 5, "Nr", 2) + td("COpis", 40, "Numer i nazwa pola", 2)),
        *r.beside(f"{closure.basis.number}.", 5, r.beside("1.", 7, lines)),
    ]
    return start + table(rows) + table(grounds) + r.documents([]) + r.applications([closure.basis])


def _identity(register: Register) -> list[str]:
    place, closed = register.place, register.closure
    court = {
        "A: nazwa sądu": place.court,
        "B: siedziba sądu": place.town,
        "C: kod wydziału": place.code,
        "D: numer wydziału": place.division,
        "E: nazwa wydziału": "WYDZIAŁ KSIĄG WIECZYSTYCH",
    }
    lines = [td("Opis", 35, "Oznaczenie wydziału") + td("Opis", 55, "---")]
    lines += [
        td("Opis", 35, k) + td("Mark" if closed else "BDane", 55, v) for k, v in court.items()
    ]
    return [
        r.heading("Rubryka 0.1 - Informacje podstawowe"),
        r.BREAK,
        td("COpis", 45, "Numer i nazwa pola") + td("COpis", 55, "Treść pola"),
        td("BOpis", 4, "1.")
        + td("BOpis", 41, "Numer księgi")
        + td("Mark" if closed else "BDDane", 55, m.spaced(register.number)),
        band("Break", " - "),
        *r.beside("2.", 4, r.beside("1.", 6, lines)),
        r.BREAK,
        _HEAD,
    ]
