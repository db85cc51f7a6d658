"""Invented people, companies and numbers. Only the courts and towns exist."""

from random import Random

from stdnum.pl import pesel, regon

from ekwscraper.sandbox.viewer.parts import Entity, Party, Person, Place

PLACES = (
    Place(
        "WA2M", "SĄD REJONOWY DLA WARSZAWY-MOKOTOWA W WARSZAWIE", "VII", "MAZOWIECKIE", "WARSZAWA"
    ),
    Place("KR1P", "SĄD REJONOWY DLA KRAKOWA-PODGÓRZA W KRAKOWIE", "IV", "MAŁOPOLSKIE", "KRAKÓW"),
    Place("GD1Y", "SĄD REJONOWY W GDYNI", "V", "POMORSKIE", "GDYNIA"),
    Place("OL1E", "SĄD REJONOWY W EŁKU", "V", "WARMIŃSKO-MAZURSKIE", "EŁK"),
    Place("JG1J", "SĄD REJONOWY W JELENIEJ GÓRZE", "VI", "DOLNOŚLĄSKIE", "JELENIA GÓRA"),
)
STREETS = ("NIEISTNIEJĄCA", "URODZAJNEJ FIKCJI", "ŚW. NIGDY", "PAPIEROWYCH ŻURAWI", "UROJONA")
BANKS = (
    Entity("legal_person", "BANK POZORNY SPÓŁKA AKCYJNA", "WARSZAWA", "980000018", "0009800001"),
    Entity("legal_person", "BANK SPÓŁDZIELCZY W NIBYLESIE", "NIBYLAS", "980000024", "0009800002"),
    Entity("legal_person", "MIRAŻ BANK S.A., ODDZIAŁ W POLSCE", "KRAKÓW", "980000030"),
)
TREASURY = Entity("treasury", "SKARB PAŃSTWA")

_MEN = ("ADAM", "BARTŁOMIEJ", "JÓZEF", "KAROL", "PRZEMYSŁAW", "TADEUSZ", "WITOLD", "ZENON")
_WOMEN = ("ALICJA", "DANUTA", "ELŻBIETA", "IRENA", "JOANNA", "MARZENA", "URSZULA", "ŻANETA")
_SURNAMES = ("ATRAPOWSK", "FIKCYJSK", "MAKIETOWSK", "NIBYLSK", "POZORSK", "UŁUDZIŃSK", "ZŁUDNICK")
_FIRMS = ("FATAMORGANA", '"DOM Z KART"', "ZŁUDA & MIRAŻ", "ZAMKI NA LODZIE, BIS")
_ALPHABET = "0123456789XABCDEFGHIJKLMNOPRSTUWYZ"


def register_number(code: str, serial: int) -> str:
    """In a range far above any that a court has reached."""
    digits = str(98_000_000 + serial % 1_000_000)
    total = sum(_ALPHABET.index(char) * (1, 3, 7)[n % 3] for n, char in enumerate(code + digits))
    return f"{code}/{digits}/{total % 10}"


def person(rng: Random, woman: bool | None = None, surname: str = "") -> Person:
    woman = rng.random() < 0.5 if woman is None else woman
    given, second = rng.sample(_WOMEN if woman else _MEN, 2)
    ending = "A" if woman else "I"
    # Months above 80 mean the nineteenth century, so that no living person has this PESEL.
    born = f"{rng.randrange(100):02}{rng.randint(81, 92)}{rng.randint(1, 28):02}"
    digits = f"{born}{rng.randrange(10_000):04}"
    return Person(
        given,
        second if rng.random() < 0.4 else "",
        (surname[:-1] or rng.choice(_SURNAMES)) + ending,
        rng.choice(_SURNAMES) + ending if rng.random() < 0.1 else "",
        rng.choice(_MEN),
        rng.choice(_WOMEN),
        digits + pesel.calc_check_digit(digits) if rng.random() < 0.8 else "",
    )


def company(rng: Random, place: Place, name: str = "") -> Entity:
    name = name or f"{rng.choice(_FIRMS)} SPÓŁKA Z OGRANICZONĄ ODPOWIEDZIALNOŚCIĄ"
    return Entity(
        "legal_person", name, place.town, _regon(rng), f"00098{rng.randint(10, 99_999):05}"
    )


def municipality(rng: Random) -> Entity:
    return Entity("local_government", "GMINA NIBYLAS", "NIBYLAS", _regon(rng))


def anyone(rng: Random, place: Place) -> Party:
    roll = rng.random()
    if roll < 0.6:
        return person(rng)
    return company(rng, place) if roll < 0.8 else municipality(rng) if roll < 0.9 else TREASURY


def _regon(rng: Random) -> str:
    digits = f"98{rng.randrange(10**6):06}"
    return digits + regon.calc_check_digit(digits)
