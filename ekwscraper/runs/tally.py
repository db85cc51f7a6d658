"""Accounts for every subject and key of a run."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby

from ekwscraper.audit.evidence import Cause
from ekwscraper.reading.outcome import Diagnosis, Failure, Violation
from ekwscraper.runs.open_run import OpenRun
from ekwscraper.runs.quarantine import admit
from ekwscraper.store.backend import SEPARATOR
from ekwscraper.store.rows import Absence, Doubt, Staged, Status, Visit

NEVER_CAME = Violation(
    "never_fetched", Diagnosis.MISSING_PAGES, "Its pages never came.", failure=Failure.TRANSPORT
)


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    causes: dict[str, Cause] = field(default_factory=dict)
    failed_subjects: dict[str, Doubt] = field(default_factory=dict)
    failed_keys: dict[str, Doubt] = field(default_factory=dict)
    absent: dict[str, Absence] = field(default_factory=dict)
    skipped: set[str] = field(default_factory=set)
    pending: set[str] = field(default_factory=set)

    @property
    def failures(self) -> int:
        return len(self.failed_subjects)

    def add(self, visit: Visit) -> None:
        self.counts[visit.status.value] += 1
        if visit.status.is_failure:
            self._add_failure(visit)
        elif visit.status is Status.NOT_FOUND:
            time = max((page.time for page in visit.pages), default=visit.time)
            self.absent[visit.subject] = Absence(time=time, pages=visit.pages)
        elif visit.status is Status.SKIPPED:
            self.skipped.add(visit.subject)
        elif visit.status is not Status.PARSED:
            self.pending.add(visit.subject)

    def _add_failure(self, visit: Visit) -> None:
        for name, violation in {v.cause: v for v in reversed(visit.violations)}.items():
            cause = self.causes.get(name) or Cause(violation, visit.subject, 0)
            self.causes[name] = replace(cause, count=cause.count + 1)
        doubt = Doubt(
            reason=f"A later attempt to read it failed ({visit.violations[0].diagnosis}).",
            since=max((page.time for page in visit.pages), default=visit.time),
            pages=[page.id for page in visit.pages],
        )
        self.failed_subjects[visit.subject] = doubt
        self.failed_keys |= dict.fromkeys(visit.doubted, doubt)


def take_tally(opened: OpenRun) -> Tally:
    tally, visits = Tally(), opened.store.visits(opened.run)
    _settle_shared_keys(opened, tally)
    for subject, visit in visits.items():
        if visit.sitting != opened.run.sitting:
            continue
        if visit.status in (Status.PENDING, Status.FETCHED) and not opened.stop:
            visit.status, visit.violations = Status.UNFETCHED, [NEVER_CAME]
            visits.put({subject: visit})
        tally.add(visit)
    return tally


def _settle_shared_keys(opened: OpenRun, tally: Tally) -> None:
    """Leave one staged record for each key, or none where its pages disagree."""
    staged = opened.store.staged(opened.run)
    for _, group in groupby(staged.keys(), key=lambda name: name.partition(SEPARATOR)[0]):
        names = list(group)
        rivals = list(staged.get_many(names).values()) if len(names) > 1 else []
        contents = [opened.source.content(rival.entry.fields) for rival in rivals]
        if any(content != contents[0] for content in contents):
            _quarantine_rivals(opened, rivals)
            staged.delete(names)
        else:
            staged.delete(names[1:])
            tally.counts.update(records=1, duplicates=len(names) - 1)


def _quarantine_rivals(opened: OpenRun, rivals: list[Staged]) -> None:
    table, first = opened.store.visits(opened.run), rivals[0].entry
    visits = table.get_many({rival.entry.subject for rival in rivals})
    places = ", ".join(sorted(visits)[:3])
    message = f"{len(rivals)} different records have the key {first.key}, from {places}."
    for visit in visits.values():
        page = visit.pages[0].id
        visit.violations.append(Violation("shared_key", Diagnosis.IDENTITY, message, page=page))
        visit.status, visit.doubted = Status.QUARANTINED, [*visit.doubted, first.key]
    admit(opened.store, opened.run, list(visits.values()))
    table.put(visits)
