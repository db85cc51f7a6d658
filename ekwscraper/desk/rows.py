"""A list as its analyst reads it: each register with what needs attention."""

from dataclasses import dataclass

from ekwscraper.desk.checks import Since, earlier_versions, since_last_check
from ekwscraper.desk.lender import Position, position
from ekwscraper.desk.lists import RegisterList
from ekwscraper.desk.states import Standing, State, standings
from ekwscraper.desk.sums import Entered
from ekwscraper.reading.outcome import Fields
from ekwscraper.store import Store

ALARMS = ("enforcement_warning", "compulsory_mortgage", "closed")


@dataclass(frozen=True)
class Assessed:
    standing: Standing
    record: Fields | None = None
    since: Since | None = None
    position: Position | None = None

    @property
    def number(self) -> str:
        return self.standing.number

    @property
    def state(self) -> State:
        return self.standing.state

    @property
    def has_changed(self) -> bool:
        return self.since is not None and bool(self.since.changes or self.since.closed)

    @property
    def concerns(self) -> tuple[bool, ...]:
        """The weightiest first, so that rows sort by it."""
        codes = {flag["code"] for flag in self.record["flags"]} if self.record else set()
        verdict = self.position.verdict if self.position else None
        return (
            self.has_changed,
            verdict in ("gone", "not_entered"),
            not codes.isdisjoint(ALARMS),
            "pending_application" in codes,
            self.state in (State.QUARANTINED, State.NOT_FOUND, State.HELD),
            bool(codes) or (verdict == "unknown" and self.state is State.CURRENT),
            self.position is not None and any(rank.before for rank in self.position.ranks),
        )


def assess(store: Store, listed: RegisterList, numbers: list[str]) -> dict[str, Assessed]:
    found = standings(store, listed, numbers)
    return {number: _assess(store, listed, standing) for number, standing in found.items()}


def by_attention(rows: dict[str, Assessed]) -> list[Assessed]:
    return sorted(rows.values(), key=lambda r: (r.concerns, r.standing.is_due), reverse=True)


def current_mortgages(rows: dict[str, Assessed]) -> list[Entered]:
    """Only current registers go into a list's totals."""
    records = (row.record for row in rows.values() if row.record and row.state is State.CURRENT)
    return [(record["number"], mortgage) for record in records for mortgage in record["mortgages"]]


def _assess(store: Store, listed: RegisterList, standing: Standing) -> Assessed:
    if (entry := standing.entry) is None:
        return Assessed(standing)
    record, earlier = entry.exported(), earlier_versions(store, entry)
    since = since_last_check(store, entry, earlier)
    if listed.lender is None:
        return Assessed(standing, record, since)
    had = [mortgage for version in earlier for mortgage in version.fields["mortgages"] or ()]
    had += [removed["entry"] for removed in (record["history"] or {}).get("mortgages", ())]
    is_current = standing.state is State.CURRENT
    return Assessed(standing, record, since, position(listed.lender, record, is_current, had))
