"""The grammar of the full view (zupełna): rubrics, numbered fields, versions and documents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ekwscraper.sandbox.viewer import markup as m
from ekwscraper.sandbox.viewer.markup import band, table, td, text
from ekwscraper.sandbox.viewer.parts import Basis, Entry

BREAK = band("TBreak", " - ")
NOTHING = band("CDane", "Brak wpisu")
NO_NUMBER = "/ /"
FIRST_ITEM = "1."
"""As a label: the fields under it are one item of a list."""


@dataclass(frozen=True)
class Value:
    text: object
    entered: Basis | None = None
    struck: Basis | None = None


Fields = Mapping[str, "list[Value] | Fields"]
"""Each label has its versions, or fields of its own."""

_DOCUMENTS = {
    "survey": (
        "Rubryka - Podstawa oznaczenia (sprostowania)",
        ("Podstawa oznaczenia (sprostowania)", "Data sporządzenia"),
        ("Nazwa organu", "Siedziba organu"),
    ),
    "deed": ("Podrubryka - Akt notarialny", ("Tytuł aktu", "Numer rep A", "Data sporządzenia"), ()),
    "ruling": (
        "Podrubryka - Orzeczenie sądu",
        ("Rodzaj i przedmiot orzeczenia", "Sygnatura akt", "Data wydania orzeczenia"),
        ("Nazwa sądu", "Siedziba sądu"),
    ),
    "decision": (
        "Podrubryka - Decyzja administracyjna",
        ("Przedmiot decyzji", "Numer decyzji", "Data wydania decyzji"),
        ("Oznaczenie organu", "Siedziba organu"),
    ),
    "other": (
        "Podrubryka - Inna podstawa",
        ("Wskazanie podstawy", "Sygnatura", "Data wydania"),
        ("Wystawca",),
    ),
}
NAME_LABELS = (
    "Imię pierwsze",
    "Imię drugie",
    "Nazwisko / pierwszy człon nazwiska złożonego",
    "Drugi człon nazwiska złożonego",
)


def heading(name: str) -> str:
    return band("Tytul", name)


def empty(name: str) -> str:
    return table([heading(name), NOTHING])


def rubric(name: str, fields: Fields) -> list[str]:
    return [heading(name), *head(td("COpis", 45, "Numer i nazwa pola", 2)), *_rows(fields, 40)]


def listing(name: str, items: Sequence[Fields]) -> list[str]:
    """A rubric whose entries are counted under "Lp."."""
    if not items:
        return [heading(name), NOTHING]
    rows = [heading(name), BREAK]
    rows += head(td("COpis", 5, "Lp.", 2) + td("COpis", 40, "Numer i nazwa pola", 2))
    for place, fields in enumerate(items, 1):
        rows += beside(f"{place}.", 5, _rows(fields, 35))
    return rows


def entered(entry: Entry, facts: Mapping[str, object]) -> Fields:
    """Plain facts as fields of this entry. An empty field cites no basis, and is never struck."""
    fields: dict[str, list[Value] | Fields] = {}
    for label, fact in facts.items():
        if isinstance(fact, dict):
            fields[label] = entered(entry, fact)
        elif isinstance(fact, list):
            fields[label] = fact
        else:
            filled = fact and fact != NO_NUMBER
            fields[label] = [Value(fact, entry.basis, entry.struck) if filled else Value(fact)]
    return fields


def numbered(fields: Fields) -> Fields:
    return {f"{n}. {label}": value for n, (label, value) in enumerate(fields.items(), 1)}


def head(labels: str) -> list[str]:
    return [
        labels
        + td("CMOpis", 10, "Indeks")
        + td("MOpis", 10, "podst.")
        + td("COpis", 35, "Treść pola"),
        td("CMOpis", 10, "Wpisu") + td("CMOpis", 10, "Wykr.") + td("COpis", 35, "---"),
    ]


def beside(label: object, span: int, rows: list[str]) -> list[str]:
    """These rows, with one tall cell to their left."""
    return [td("Opis", span, label, len(rows)) + rows[0], *rows[1:]]


def _rows(fields: Fields, span: int) -> list[str]:
    rows = []
    for label, inner in fields.items():
        if isinstance(inner, list):
            rows += beside(label, span, [_version(n, v) for n, v in enumerate(inner, 1)])
        else:
            width = 5 if label == FIRST_ITEM else 20
            rows += beside(label, width, _rows(inner, span - width))
    return rows


def _version(place: int, value: Value) -> str:
    style = "Mark" if value.struck else "Dane"
    indices = (basis.number if basis else "---" for basis in (value.entered, value.struck))
    return (
        td("Opis", 5, f"{place}.")
        + "".join(td(style, 10, index) for index in indices)
        + td(style, 35, text(value.text or "---"))
    )


def documents(bases: Sequence[Basis]) -> str:
    rows = [
        band("TTytul", "WNIOSKI I PODSTAWY WPISÓW W KSIĘDZE WIECZYSTEJ"),
        td("COpis", 5, "Nr") + td("Tytul", 95, "Zestawienie rubryk - podstaw wpisów"),
    ]
    for basis in bases:
        rows += [BREAK, *beside(basis.number, 5, list(_document(basis)))]
    return table(rows if bases else [*rows, NOTHING])


def applications(bases: Sequence[Basis]) -> str:
    name = "Zestawienie rubryk - danych o wnioskach i chwil wpisów"
    rows = [band("EmptyLine"), td("COpis", 5, "Nr") + td("Tytul", 95, name)]
    for basis in bases:
        rows += [BREAK, *beside(f"{basis.number}.", 5, beside("1.", 7, _application(basis)))]
    return table(rows if bases else [*rows, NOTHING])


def journal(parts: Sequence[str]) -> str:
    return " / ".join(("DZ. KW.", *parts))


def _line(label: str, value: object, span: int = 33, border: str = "Obie") -> str:
    index = td(f"Kasuj{border}", 10, "--- " if border == "Dolna" else "&nbsp; ")
    return td("Opis", span, label) + index * 2 + td("Dane", 35, value or "---")


def _document(basis: Basis) -> Iterator[str]:
    name, labels, issuer = _DOCUMENTS[basis.document]
    values = [basis.title, basis.reference, f"{basis.filed:%Y-%m-%d}", basis.issuer, basis.seat]
    if basis.document == "survey":
        del values[1]
    facts = list(zip(labels + issuer, values, strict=False))
    if basis.document == "deed":
        given, surname = basis.issuer.split()
        facts += zip((*NAME_LABELS, "Siedziba"), (given, "", surname, "", basis.seat), strict=True)
    own, borders = len(labels + issuer), {1: "Dolna", len(facts): "Gorna"}
    lines = [
        _line(f"{n}. {label}", value, 33 if n <= own else 20, borders.get(n, "Obie"))
        for n, (label, value) in enumerate(facts, 1)
    ]
    if notary := lines[own:]:
        lines[own:] = beside("Notariusz", 13, notary)
    where = [
        _line(f"{len(lines) + 1}. Numer karty akt", basis.number * 3, 20, "Dolna"),
        _line(f"{len(lines) + 2}. Numer księgi", NO_NUMBER, 20, "Gorna"),
    ]
    yield td("Opis", 40, "Dane o wniosku") + td("Mark", 55, journal(basis.journal))
    yield td("Tytul", 95, name)
    yield from head(td("COpis", 7, "Lp.", 2) + td("COpis", 33, "Numer i nazwa pola", 2))
    yield from beside("1.", 7, lines)
    yield td("Tytul", 95, "Położenie dokumentu")
    yield from beside("1.", 7, beside("Położenie dokumentu", 13, where))


def _application(basis: Basis) -> list[str]:
    where = [_line("5. Numer karty akt", "", 20), _line("6. Numer księgi", NO_NUMBER, 20)]
    clerk = [_line(label, "", 20) for label in ("Imię", "Nazwisko", "Stanowisko")]
    return [
        td("Tytul", 88, "Podrubryka - Dane o wniosku"),
        td("COpis", 33, "Numer i nazwa pola")
        + td("CMOpis", 10, "Wpisu")
        + td("CMOpis", 10, "Wykr.")
        + td("COpis", 25, "Treść pola")
        + td("COpis", 10, "Kod żąd."),
        _line("1. Chwila wpływu", m.moment(basis.filed), border="Dolna"),
        _line("2. Rodzaj dziennika", "DZ. KW."),
        td("Opis", 33, "3. Numer dziennika")
        + td("KasujObie", 10, "&nbsp; ") * 2
        + td("Dane", 25, " / ".join(basis.journal))
        + td("Mark", 10, "---"),
        _line("4. Czy z urzędu", "NIE"),
        *beside("Położenie wniosku", 13, where),
        td("Tytul", 88, "Podrubryka - Chwila wpisu"),
        _line("1. Chwila wpisu", m.exact_moment(basis.entered), border="Dolna"),
        *beside("Wpisujący", 13, clerk),
    ]
