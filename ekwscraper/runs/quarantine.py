"""How subjects enter and leave the quarantine."""

from collections.abc import Sequence

from ekwscraper.store import Store
from ekwscraper.store.backend import batched
from ekwscraper.store.rows import Attempt, Quarantined, Run, Status, Visit


def admit(store: Store, run: Run, visits: Sequence[Visit]) -> None:
    quarantine = store.quarantine(run.source)
    known = quarantine.get_many(visit.subject for visit in visits)
    for visit in visits:
        entry = known.setdefault(
            visit.subject, Quarantined(source=run.source, visit=visit, attempts=[])
        )
        entry.attempts.append(_attempt(run, visit, visit.violations[0].cause))
        if not entry.is_open or _supersedes(visit, entry.visit):
            entry.visit = visit
        entry.status = "quarantined"
    quarantine.put(known)


def release(store: Store, run: Run) -> None:
    """Close the entries whose subjects this published run has read."""
    quarantine = store.quarantine(run.source)
    for waiting in batched(entry for entry in quarantine.values() if entry.is_open):
        visits = store.visits(run).get_many(entry.visit.subject for entry in waiting)
        released = {}
        for entry in waiting:
            visit = visits.get(entry.visit.subject)
            read = visit and visit.status in (Status.PARSED, Status.NOT_FOUND)
            if visit and read and _supersedes(visit, entry.visit):
                entry.status = "reviewed"
                entry.attempts.append(_attempt(run, visit, "published"))
                released[visit.subject] = entry
        quarantine.put(released)


def _supersedes(visit: Visit, other: Visit) -> bool:
    if {page.id for page in other.pages} <= {page.id for page in visit.pages}:
        return True
    return max(page.time for page in visit.pages) >= max(page.time for page in other.pages)


def _attempt(run: Run, visit: Visit, outcome: str) -> Attempt:
    return Attempt(run=run.id, parser_version=run.parser_version, outcome=outcome, time=visit.time)
