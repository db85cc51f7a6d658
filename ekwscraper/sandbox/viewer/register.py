"""An invented register, and the things that can happen to it."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random
from typing import Literal

from ekwscraper.sandbox.viewer import names
from ekwscraper.sandbox.viewer.parts import (
    Basis,
    Building,
    Claim,
    Closure,
    Document,
    Entity,
    Entry,
    Flat,
    Holder,
    Kind,
    Migration,
    Mortgage,
    Parcel,
    Party,
    Pending,
    Place,
    Right,
    Section,
    Share,
)

MARRIAGE = "WSPÓLNOŚĆ USTAWOWA MAJĄTKOWA MAŁŻEŃSKA"
_TYPES = {
    "land": "NIERUCHOMOŚĆ GRUNTOWA",
    "buildings": "NIERUCHOMOŚĆ GRUNTOWA",
    "flat": "LOKAL STANOWIĄCY ODRĘBNĄ NIERUCHOMOŚĆ",
    "usufruct": "GRUNT ODDANY W UŻYTKOWANIE WIECZYSTE I BUDYNEK STANOWIĄCY ODRĘBNĄ NIERUCHOMOŚĆ",
    "cooperative": "SPÓŁDZIELCZE WŁASNOŚCIOWE PRAWO DO LOKALU",
}
_RIGHTS: dict[Kind, Right] = {"usufruct": "usufructuary", "cooperative": "entitled"}
_ISSUERS = {
    "survey": "STAROSTA NIBYLESKI",
    "deed": "NIKODEM PIÓRKOWY",
    "ruling": "SĄD REJONOWY",
    "decision": "BURMISTRZ NIBYLASU",
    "other": "WIERZYCIEL",
}


@dataclass
class Register:
    """Whatever an event is not told, it draws from the register's seed."""

    number: str
    kind: Kind
    place: Place
    street: str
    house: str
    area: Decimal
    """In hectares, or for a flat in square metres."""
    today: datetime
    """When its next event happens, in Warsaw time. Set it to date one."""
    rng: Random = field(repr=False, compare=False)
    parcels: list[Parcel] = field(default_factory=list)
    buildings: list[Building] = field(default_factory=list)
    flat: Flat | None = None
    cooperative: Entity | None = None
    bases: list[Basis] = field(default_factory=list)
    """The first describes the property, and the second gave it to its first holders."""
    all_holders: list[Holder] = field(default_factory=list)
    all_claims: list[Claim] = field(default_factory=list)
    all_mortgages: list[Mortgage] = field(default_factory=list)
    pending: list[Pending] = field(default_factory=list)
    migration: dict[Section, Migration] = field(default_factory=dict)
    closure: Closure | None = None

    @property
    def type(self) -> str:
        return _TYPES[self.kind]

    @property
    def holders(self) -> list[Holder]:
        return [holder for holder in self.all_holders if not holder.struck]

    @property
    def claims(self) -> list[Claim]:
        return [claim for claim in self.all_claims if not claim.struck]

    @property
    def mortgages(self) -> list[Mortgage]:
        return [mortgage for mortgage in self.all_mortgages if not mortgage.struck]

    @property
    def encumbrances(self) -> Literal["none", "present", "uncertain"]:
        """The verdict that a faultless reader gives."""
        if self.claims or self.mortgages:
            return "present"
        leftovers = any(m.text for name, m in self.migration.items() if name in ("III", "IV"))
        return "uncertain" if self.pending or leftovers or self.closure else "none"

    def sell(self, *buyers: Party) -> None:
        """To these buyers in equal shares; else to a couple, some heirs or one party."""
        basis = self.file("deed", "UMOWA SPRZEDAŻY")
        right = _RIGHTS.get(self.kind, "owner")
        for seller in self.holders:
            if seller.right == right:
                seller.struck = basis
        first = 1 + max((s.number for h in self.all_holders for s in h.shares), default=0)
        stakes = [(b, [Share(first + n, 1, len(buyers))]) for n, b in enumerate(buyers)]
        for party, shares in stakes or self._some_buyers(first):
            self.all_holders.append(Holder(right=right, party=party, shares=shares, basis=basis))

    def add_mortgage(
        self,
        amount: Decimal | int | str | None = None,
        currency: str = "PLN",
        kind: str = "HIPOTEKA UMOWNA",
        creditor: Party | None = None,
    ) -> Mortgage:
        compulsory = "PRZYMUSOWA" in kind
        if compulsory:
            basis = self.file("ruling", "NAKAZ ZAPŁATY")
        else:
            basis = self.file("other", "OŚWIADCZENIE BANKU")
        if amount is None:
            cents = self.rng.randrange(100) if self.rng.random() < 0.3 else 0
            amount = f"{self.rng.randint(1, 3000) * self.rng.choice((7, 500, 1000))}.{cents:02}"
        rng = self.rng
        creditor = creditor or (
            names.anyone(rng, self.place) if compulsory else rng.choice(names.BANKS)
        )
        mortgage = Mortgage(
            number=len(self.all_mortgages) + 1,
            kind=kind,
            sums=[(_money(amount), basis)],
            currency=currency,
            claim="NALEŻNOŚĆ GŁÓWNA, KOSZTY PROCESU" if compulsory else "KREDYT WRAZ Z ODSETKAMI",
            relation=f"{'TYTUŁ WYKONAWCZY' if compulsory else 'UMOWA KREDYTU'} {basis.reference}",
            creditors=[creditor],
            basis=basis,
        )
        if kind.endswith(("ZWYKŁA", "KAUCYJNA")):
            mortgage.interest, mortgage.due = "ZMIENNE", date(basis.filed.year + 30, 6, 30)
        if "ŁĄCZNA" in kind:
            mortgage.joint_with = self.neighbour()
        self.all_mortgages.append(mortgage)
        return mortgage

    def amend(self, mortgage: Mortgage, amount: Decimal | int | str) -> None:
        mortgage.sums.append(
            (_money(amount), self.file("other", "OŚWIADCZENIE O ZMIANIE HIPOTEKI"))
        )

    def strike(self, entry: Entry) -> None:
        """Remove a repaid mortgage or a lapsed claim."""
        entry.struck = self.file("other", "ZGODA NA WYKREŚLENIE")

    def add_claim(self, kind: str, text: str, *parties: Party) -> Claim:
        basis = self.file("decision", "DECYZJA") if not parties else self.file("deed", "UMOWA")
        number = len(self.all_claims) + 1
        claim = Claim(number=number, kind=kind, text=text, parties=list(parties), basis=basis)
        self.all_claims.append(claim)
        return claim

    def add_enforcement(self) -> Claim:
        case = f"KM {self.rng.randint(1, 999)}/{self.today:%y}"
        text = f"WSZCZĘCIE EGZEKUCJI Z NIERUCHOMOŚCI W SPRAWIE {case} Z WNIOSKU WIERZYCIELA"
        return self.add_claim("OSTRZEŻENIE", text, self.rng.choice(names.BANKS))

    def add_pending(
        self, section: Section = "IV", subject: str = "WPIS HIPOTEKI UMOWNEJ"
    ) -> Pending:
        pending = Pending(section, self._journal(), self.today, subject, self.rng.random() < 0.5)
        self.pending.append(pending)
        return pending

    def close(self) -> None:
        """Move the property to another register. The viewer then offers only the full view."""
        self.closure = Closure(self.file("other", "ZAMKNIĘCIE KSIĘGI"), self.neighbour())
        for entry in (*self.claims, *self.mortgages):
            entry.struck = self.closure.basis
        self.pending.clear()

    def neighbour(self) -> str:
        return names.register_number(self.place.code, self.rng.randrange(900_000, 1_000_000))

    def file(self, document: Document, title: str) -> Basis:
        basis = Basis(
            len(self.bases) + 1,
            document,
            title,
            f"{self.rng.randint(100, 9999)}/{self.today.year}",
            _ISSUERS[document],
            self.place.town,
            self._journal(),
            self.today,
            self.today + timedelta(minutes=50, microseconds=self.rng.randrange(1, 10**6)),
        )
        self.bases.append(basis)
        self.today += timedelta(hours=1)
        return basis

    def _journal(self) -> tuple[str, ...]:
        return self.place.code, f"{self.rng.randint(1, 60_000):08}", f"{self.today:%y}", "001"

    def _some_buyers(self, first: int) -> list[tuple[Party, list[Share]]]:
        rng, roll = self.rng, self.rng.random()
        husband = names.person(rng, woman=False)
        wife = names.person(rng, woman=True, surname=husband.surname)
        if roll < 0.3:
            return [(spouse, [Share(first, 1, 1, MARRIAGE)]) for spouse in (husband, wife)]
        if roll < 0.45:
            common = Share(first, 6, 8, MARRIAGE)
            return [(husband, [common]), (wife, [common, Share(first + 1, 1, 4)])]
        parts = [rng.randint(1, 9) for _ in range(rng.randint(2, 4))] if roll < 0.65 else [1]
        return [
            (names.anyone(rng, self.place), [Share(first + n, part, sum(parts))])
            for n, part in enumerate(parts)
        ]


def _money(amount: Decimal | int | str) -> Decimal:
    return Decimal(amount).quantize(Decimal("0.01"))
