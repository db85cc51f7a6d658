"""A run in progress: what it writes while its pages arrive."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal

from ekwscraper.errors import StoreError, UserError
from ekwscraper.reading.outcome import Diagnosis, Failure, Reading, Record, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.registry import AnySource
from ekwscraper.runs.case import Case
from ekwscraper.runs.quarantine import admit
from ekwscraper.store import Store
from ekwscraper.store.backend import SEPARATOR
from ekwscraper.store.head import Lease
from ekwscraper.store.rows import Entry, Origin, PageRef, Run, Staged, Status, Verdict, Visit, now

RESUME_WITHIN = timedelta(hours=6)
CLOCK_SLACK = timedelta(days=2)
REUSABLE = (Status.FETCHED, Status.PARSED, Status.NOT_FOUND)
INTERRUPTED = Violation("interrupted", Diagnosis.MISSING_PAGES, "The run was interrupted.")

Progress = Callable[[int, int], None]
"""Told how many subjects are done, and of how many."""


@dataclass
class OpenRun:
    store: Store
    source: AnySource
    run: Run
    lease: Lease
    reusable: set[str] = field(default_factory=set)
    """Subjects that an earlier sitting of this run has fetched."""
    faults: list[Violation] = field(default_factory=list)
    """Violations of the run as a whole. Each holds it."""
    stop: Violation | None = None
    source_failed: bool = False
    """The stop is the source's doing, so what the run was to verify goes stale."""

    def keep(self, pages: Iterable[RawPage]) -> None:
        self.store.pages(self.source.name).keep(pages)

    def expect(self, subjects: Iterable[str]) -> None:
        """From now on the run must account for these."""
        subjects, visits = set(subjects), self.store.visits(self.run)
        fetched = visits.get_many(subjects & self.reusable)
        for visit in fetched.values():
            visit.status, visit.sitting = Status.FETCHED, self.run.sitting
        visits.put(fetched)
        self._mark(subjects - self.reusable, Status.PENDING)

    def skip(self, subjects: Iterable[str]) -> None:
        """What is published for these is known to hold, so it stays as it is."""
        self._mark(subjects, Status.SKIPPED)

    def _mark(self, subjects: Iterable[str], status: Status) -> None:
        visits = {s: Visit(subject=s, status=status, sitting=self.run.sitting) for s in subjects}
        self.store.visits(self.run).put(visits)

    def recall(self, subject: str) -> tuple[RawPage, ...]:
        """The pages that an earlier sitting fetched for a reusable subject."""
        visit = self.store.visits(self.run).get(subject)
        return self.store.pages(self.source.name).load(visit.pages if visit else ())

    def check_dates(self, case: Case) -> None:
        """A page from the future would look fresh for ever, and outrank every true one."""
        for record in case.outcome.records:
            if record.as_of and record.as_of > now() + CLOCK_SLACK:
                message = f"The pages are dated {record.as_of:%Y-%m-%d}, which is in the future."
                violation = Violation("future_date", Diagnosis.IMPLAUSIBLE_VALUES, message)
                keys = tuple(record.key for record in case.outcome.records)
                case.reading = Reading(violations=(violation,), doubted=keys)
                return

    def quarantine(self, cases: Iterable[Case]) -> None:
        admit(self.store, self.run, [self._visit(case) for case in cases if _needs_review(case)])

    def stage(self, cases: Sequence[Case]) -> None:
        rows = {
            SEPARATOR.join((record.key, case.dossier.subject, str(place))): self._staged(
                record, case
            )
            for case in cases
            for place, record in enumerate(case.outcome.records)
        }
        self.store.staged(self.run).put(rows)
        self.store.visits(self.run).put({case.dossier.subject: self._visit(case) for case in cases})

    def _visit(self, case: Case) -> Visit:
        reading, status = case.outcome, case.status
        if status is Status.UNFETCHED and self.run.kind != "crawl" and _needs_review(case):
            status = Status.QUARANTINED
        return Visit(
            subject=case.dossier.subject,
            status=status,
            sitting=self.run.sitting,
            pages=[PageRef.of(page) for page in case.dossier.pages],
            options=dict(case.dossier.options),
            layouts=case.layouts,
            keys=[record.key for record in reading.records],
            doubted=list(reading.doubted),
            violations=list(reading.violations),
            warnings=list(reading.warnings),
        )

    def _staged(self, record: Record, case: Case) -> Staged:
        used = [page for page in case.dossier.pages if page.id in record.pages]
        time = now()
        entry = Entry(
            key=record.key,
            subject=case.dossier.subject,
            fields=record.fields,
            if_stale=record.if_stale,
            run=self.run.id,
            pages=[PageRef.of(page) for page in used],
            options=dict(case.dossier.options),
            parser_version=self.source.parser_version,
            reliability=self.source.reliability,
            first_seen=time,
            last_changed=time,
            last_verified=record.as_of or min(page.time for page in used or case.dossier.pages),
            undated=record.as_of is None and any(page.file for page in used),
            incomplete=list(record.incomplete),
        )
        return Staged(entry=entry, seen=[page.id for page in case.dossier.pages])


def _needs_review(case: Case) -> bool:
    """Only a page that arrived can be looked at, or read again."""
    arrived = any(v.failure is not Failure.TRANSPORT for v in case.outcome.violations)
    return arrived and bool(case.dossier.pages) and case.status is not Status.DISALLOWED


@contextmanager
def opening(
    store: Store,
    source: AnySource,
    kind: Literal["crawl", "import", "replay"],
    scope: str = "",
    sample: bool = False,
    origin: Origin | None = None,
) -> Iterator[OpenRun]:
    """Start a run as the source's one writer, or go on with an unfinished crawl of this scope."""
    with store.writing(source.name) as lease:
        require_origin(store, source.name, origin)
        _close_abandoned(store, source.name)
        run, reusable = _unfinished(store, source.name, scope) if kind == "crawl" else (None, set())
        run = Run(
            id=run.id if run else store.next_run_id(),
            started=run.started if run else now(),
            sitting=run.sitting + 1 if run else 1,
            source=source.name,
            kind=kind,
            parser_version=source.parser_version,
            scope=scope,
            sample=sample,
            origin=origin,
        )
        # Kept pages are read again, so that one parser has read all that the run publishes.
        store.staged(run).clear()
        store.save_run(run)
        try:
            yield OpenRun(store, source, run, lease, reusable)
        except BaseException as error:
            with suppress(StoreError):
                _end_early(store, run, error)
            raise


def require_origin(store: Store, source: str, origin: Origin | None) -> None:
    held = store.records(source).head().origin
    if origin and held and origin != held:
        raise UserError(
            f"{source} holds data from a {held} host, and these pages are from a {origin} one. "
            "Test data and real data never mix: set EKWSCRAPER_HOME to another folder."
        )


def _close_abandoned(store: Store, source: str) -> None:
    last = next(store.runs(source), None)
    if last and last.verdict is Verdict.RUNNING:
        _end_early(store, last, KeyboardInterrupt())


def _end_early(store: Store, run: Run, error: BaseException) -> None:
    if run.verdict is not Verdict.RUNNING:
        return
    if any(p.run == run.id for p in store.records(run.source).head().undoable):
        failed = any(run.counts.get(status) for status in Status if status.is_failure)
        run.verdict = Verdict.PARTIAL if failed else Verdict.PUBLISHED
    elif isinstance(error, KeyboardInterrupt | UserError):
        run.verdict = Verdict.STOPPED
        lost_store = isinstance(error, StoreError)
        run.diagnosis = Diagnosis.UNAVAILABLE if lost_store else INTERRUPTED.diagnosis
        run.evidence = [str(error) or INTERRUPTED.message]
    else:
        run.verdict, run.evidence = Verdict.CRASHED, [f"A bug: {type(error).__name__}."]
    run.ended = now()
    store.save_run(run)


def _unfinished(store: Store, source: str, scope: str) -> tuple[Run | None, set[str]]:
    last = next((r for r in store.runs(source) if (r.kind, r.scope) == ("crawl", scope)), None)
    if last is None or last.verdict is not Verdict.STOPPED:
        return None, set()
    reusable, active = set(), last.started
    for visit in store.visits(last).values():
        if visit.status in REUSABLE:
            reusable.add(visit.subject)
            # By its pages: reading them again in a later sitting makes them no fresher.
            active = max(active, min((page.time for page in visit.pages), default=active))
    return (last, reusable) if reusable and now() - active < RESUME_WITHIN else (None, set())
