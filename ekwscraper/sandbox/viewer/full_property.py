"""Sections I-O and I-Sp of the full view."""

from collections.abc import Iterator, Mapping

from ekwscraper.sandbox.viewer import markup as m
from ekwscraper.sandbox.viewer import rubrics as r
from ekwscraper.sandbox.viewer.markup import table
from ekwscraper.sandbox.viewer.parts import Building, Entry, Flat, Parcel
from ekwscraper.sandbox.viewer.register import Register
from ekwscraper.sandbox.viewer.rubrics import NO_NUMBER, Fields

Facts = Mapping[str, object]


def description(register: Register) -> Iterator[str]:
    def fields(facts: Facts) -> Fields:
        return r.numbered(r.entered(Entry(basis=register.bases[0]), facts))

    place = register.place
    location = {
        "Numer porządkowy": 1,
        "Województwo": place.province,
        "Powiat": "",
        "Gmina": f"M. {place.town}",
        "Miejscowość": place.town,
        "Dzielnica": "",
    }
    number = fields({"Numer bieżący nieruchomości": 1})
    yield table(r.rubric("Rubryka 1.2 - Numer nieruchomości", number))
    yield table(r.listing("Rubryka 1.3 - Położenie", [fields(location)]))
    parcels = [fields(_parcel(register, parcel)) for parcel in register.parcels]
    rows = r.listing("Podrubryka 1.4.1 - Działka ewidencyjna", parcels)
    yield table([r.heading("Rubryka 1.4 - Oznaczenie"), r.BREAK, *rows])
    buildings = [fields(_building(register, building)) for building in register.buildings]
    yield table(r.listing("Podrubryka 1.4.2 - Budynek", buildings))
    yield r.empty("Podrubryka 1.4.3 - Urządzenie")
    name, flat = "Podrubryka 1.4.4 - Lokal", register.flat
    yield table(r.rubric(name, fields(_flat(register, flat)))) if flat else r.empty(name)
    area = f"{m.decimal(register.area)} {'M2' if flat else 'HA'}"
    yield table(r.rubric("Rubryka 1.5 - Obszar", fields({"Obszar": area})))
    yield r.empty("Rubryka 1.6 - Zgodność z danymi ewidencji gruntów i budynków")


def rights(register: Register) -> Iterator[str]:
    facts: Facts
    if cooperative := register.cooperative:
        name = "Podrubryka 1.11.3 - Opis spółdzielni mieszkaniowej"
        facts = {
            "Nazwa": cooperative.name,
            "Siedziba": cooperative.seat,
            "REGON": cooperative.regon,
        }
    elif register.kind == "usufruct":
        name = "Podrubryka 1.11.2 - Prawo użytkowania wieczystego"
        facts = {"Okres użytkowania": m.USUFRUCT_UNTIL, "Sposób korzystania": m.USUFRUCT_USE}
    elif flat := register.flat:
        name = "Podrubryka 1.11.1 - Spis praw"
        facts = {
            "Numer prawa": 1,
            "Napis": "",
            "Rodzaj prawa": m.COMMON_SHARE,
            "Treść prawa": "",
            "Numer księgi powiązanej": NO_NUMBER,
            "Udział związany": {
                "A: wielkość udziału": "{} / {}".format(*flat.common_share),
                "B: numer księgi wieczystej, z której wyodrębniono lokal": m.spaced(flat.parent),
                "C: numer udziału w prawie": flat.number,
            },
            "Rodzaj zmiany": "",
        }
    else:
        return
    rows = r.rubric(name, r.numbered(r.entered(Entry(basis=register.bases[1]), facts)))
    yield table([r.heading("Rubryka 1.11 - Spis praw związanych z własnością"), r.BREAK, *rows])


def _parcel(register: Register, parcel: Parcel) -> Facts:
    return {
        "Identyfikator działki": parcel.identifier,
        "Numer działki": parcel.number,
        "Obręb ewidencyjny": {
            "A: numer obrębu ewidencyjnego": parcel.precinct,
            "B: nazwa obrębu ewidencyjnego": "",
        },
        "Położenie": 1,
        "Ulica": f"{register.street} {register.house}",
        "Sposób korzystania": parcel.use,
        "Odłączenie": {"Numer księgi": NO_NUMBER, "Obszar": ""},
        "Przyłączenie": {"Numer księgi": NO_NUMBER, "Obszar": ""},
        "Numer księgi zaginionej, zniszczonej, dawnej, zbioru dokumentów": {
            "A: numer księgi zaginionej": "",
            "B: numer księgi zniszczonej": "",
            "C: numer księgi dawnej": "",
            "D: oznaczenie zbioru dokumentów": "",
        },
    }


def _building(register: Register, building: Building) -> Facts:
    return {
        "Położenie": 1,
        "Identyfikator budynku": building.identifier,
        "Identyfikator działki": "",
        "Nazwa ulicy": register.street,
        "Numer porządkowy budynku": register.house,
        "Liczba kondygnacji": f"{building.storeys},0",
        "Liczba samodzielnych lokali": "",
        "Powierzchnia użytkowa budynku": "",
        "Przeznaczenie budynku": building.purpose,
        "Dalszy opis budynku": "",
        "Nieruchomość, na której usytuowany jest budynek": NO_NUMBER,
        "Odrębność": "TAK" if register.kind == "usufruct" else "NIE",
    }


def _flat(register: Register, flat: Flat) -> Facts:
    owned = register.kind == "flat"
    return {
        "Położenie": 1,
        "Identyfikator lokalu": "",
        "Ulica": register.street,
        "Numer budynku": register.house,
        "Numer lokalu": flat.number,
        "Przeznaczenie lokalu": "LOKAL MIESZKALNY",
        "Opis lokalu": flat.rooms,
        "Opis pomieszczeń przynależnych": "",
        "Kondygnacja": f"{flat.storey},0",
        "Nieruchomość zabudowana budynkiem": NO_NUMBER,
        "Przyłączenie": {"Numer księgi": m.spaced(flat.parent) if owned else NO_NUMBER},
        "Odrębność": "TAK" if owned else "NIE",
    }
