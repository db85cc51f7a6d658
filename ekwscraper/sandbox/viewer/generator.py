"""Registers from seeds. One seed always gives the same register, and its own number."""

from datetime import datetime, timedelta
from decimal import Decimal
from random import Random
from typing import get_args

from ekwscraper.reading.values.dates import WARSAW
from ekwscraper.sandbox.viewer import names
from ekwscraper.sandbox.viewer.parts import (
    SECTIONS,
    Building,
    Flat,
    Holder,
    Kind,
    Migration,
    Parcel,
    Share,
)
from ekwscraper.sandbox.viewer.register import Register

_MORTGAGE_REFORM = datetime(2011, 2, 20, tzinfo=WARSAW)
_OLD_KINDS = ("UMOWNA ZWYKŁA", "UMOWNA KAUCYJNA", "PRZYMUSOWA ZWYKŁA", "UMOWNA ŁĄCZNA KAUCYJNA")
_NEW_KINDS = ("UMOWNA", "UMOWNA", "UMOWNA", "UMOWNA ŁĄCZNA", "PRZYMUSOWA")
_CLAIMS = (
    ("OGRANICZONE PRAWO RZECZOWE", "SŁUŻEBNOŚĆ PRZEJŚCIA I PRZEJAZDU PASEM O SZEROKOŚCI 3,5 M"),
    ("PRAWO OSOBISTE", "PRAWO DOŻYWOCIA O TREŚCI OKREŚLONEJ W § 4 UMOWY"),
    ("ROSZCZENIE", "ROSZCZENIE O PRZENIESIENIE WŁASNOŚCI, WYNIKAJĄCE Z UMOWY PRZEDWSTĘPNEJ"),
    ("OSTRZEŻENIE", "NIEZGODNOŚĆ TREŚCI KSIĘGI Z RZECZYWISTYM STANEM PRAWNYM"),
    ("OGRANICZENIE W ROZPORZĄDZANIU NIERUCHOMOŚCIĄ", "ZAKAZ ZBYWANIA NA CZAS PROCESU"),
    ("INNY WPIS", "BUDYNEK WPISANO DO REJESTRU ZABYTKÓW POD NUMEREM A-98"),
)
_APPLICATIONS = {
    "I-O": "SPROSTOWANIE OZNACZENIA NIERUCHOMOŚCI",
    "I-Sp": "WPIS PRAWA",
    "II": "WPIS PRAWA WŁASNOŚCI",
    "III": "WPIS ROSZCZENIA",
    "IV": "WPIS HIPOTEKI UMOWNEJ",
}


def clean(seed: int, kind: Kind | None = None) -> Register:
    """A register with a property and its holders, and nothing else."""
    rng = Random(f"register {seed}")
    kind = kind or get_args(Kind)[seed % len(get_args(Kind))]
    place = rng.choice(names.PLACES)
    is_flat = kind in ("flat", "cooperative")
    register = Register(
        names.register_number(place.code, seed),
        kind,
        place,
        rng.choice(names.STREETS),
        f"{rng.randint(1, 120)}{rng.choice(('', '', 'A'))}",
        Decimal(rng.randint(2000, 14_000) * (100 if is_flat else 1)).scaleb(-4),
        datetime(rng.randint(2004, 2016), rng.randint(1, 12), rng.randint(1, 28), 9, tzinfo=WARSAW),
        rng,
    )
    register.file("survey", "WYPIS Z REJESTRU GRUNTÓW")
    (_add_flat if is_flat else _add_land)(register)
    register.sell()
    if kind == "usufruct":
        landowner = rng.choice((names.TREASURY, names.municipality(rng)))
        share = Share(1 + max(s.number for h in register.holders for s in h.shares), 1, 1)
        holder = Holder(right="owner", party=landowner, shares=[share], basis=register.bases[1])
        register.all_holders.insert(0, holder)
    return register


def invent(seed: int) -> Register:
    """A register with a past: sales, mortgages, claims, applications, and at times a closure."""
    register = clean(seed)
    rng = register.rng
    if register.today.year < 2010:
        for section in rng.sample(SECTIONS, rng.randint(0, 4)):
            text = "WPIS PRZENIESIONY Z KSIĘGI DAWNEJ, TOM II, KARTA 14" * (rng.random() < 0.3)
            register.migration[section] = Migration(text, rng.randint(1, 9))
    for _ in range(rng.choice((0, 0, 1, 2, 3, 4, 7))):
        register.today += timedelta(days=rng.randint(20, 400))
        _happen(register)
    for section in rng.sample(SECTIONS, rng.choice((0, 0, 0, 0, 0, 1, 2))):
        register.add_pending(section, _APPLICATIONS[section])
    if rng.random() < 0.04:
        register.close()
    return register


def _add_land(register: Register) -> None:
    rng = register.rng
    precinct = rng.randint(1, 99)
    for number in rng.sample(range(1, 900), rng.choice((1, 1, 2, 3))):
        name = f"{number}/{rng.randint(1, 9)}" if rng.random() < 0.5 else str(number)
        identifier = f"989898_1.{precinct:04}.{name}" if rng.random() < 0.8 else ""
        use = rng.choice(("B - TERENY MIESZKANIOWE", "R - GRUNTY ORNE", "ŁĄKI, PASTWISKA"))
        register.parcels.append(Parcel(name, identifier, str(precinct), use))
    for number in range(1, rng.randint(2, 3)) if register.kind != "land" else ():
        purpose = rng.choice(("BUDYNEK MIESZKALNY", "BUDYNEK BIUROWY", "GARAŻ"))
        identifier = f"989898_1.{precinct:04}.{number}_BUD"
        register.buildings.append(Building(identifier, rng.randint(1, 5), purpose))


def _add_flat(register: Register) -> None:
    rng = register.rng
    register.flat = Flat(
        str(rng.randint(1, 90)),
        rng.randint(1, 9),
        f"POKÓJ - {rng.randint(1, 4)}, KUCHNIA - 1, ŁAZIENKA - 1",
        register.neighbour(),
        (int(register.area * 100), rng.randint(100_000, 900_000)),
    )
    if register.kind == "cooperative":
        name = 'SPÓŁDZIELNIA MIESZKANIOWA "UTOPIA"'
        register.cooperative = names.company(rng, register.place, name)


def _happen(register: Register) -> None:
    rng, roll = register.rng, register.rng.random()
    if roll < 0.12:
        register.sell()
    elif roll < 0.27:
        parties = [names.anyone(rng, register.place) for _ in range(rng.randint(0, 2))]
        register.add_claim(*rng.choice(_CLAIMS), *parties)
    elif roll < 0.33:
        register.add_enforcement()
    elif roll < 0.52 and (entries := [*register.mortgages, *register.claims]):
        register.strike(rng.choice(entries))
    elif roll < 0.64 and register.mortgages:
        mortgage = rng.choice(register.mortgages)
        register.amend(mortgage, mortgage.amount + rng.randint(1, 90) * 1000)
    else:
        _borrow(register)


def _borrow(register: Register) -> None:
    rng = register.rng
    kind = rng.choice(_OLD_KINDS if register.today < _MORTGAGE_REFORM else _NEW_KINDS)
    currency = rng.choice(("PLN",) * 7 + ("CHF", "EUR", "USD"))
    mortgage = register.add_mortgage(currency=currency, kind=f"HIPOTEKA {kind}")
    if rng.random() < 0.1:
        mortgage.creditors.append(names.person(rng))
    if len(register.mortgages) > 1 and rng.random() < 0.3:
        mortgage.priority = f"RÓWNE PIERWSZEŃSTWO Z HIPOTEKĄ NR {register.mortgages[0].number}"
