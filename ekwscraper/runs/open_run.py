"""A run in progress: what it writes while its pages arrive."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice
from typing import Literal

from ekwscraper.alerts import announce
from ekwscraper.errors import StoreError, UserError
from ekwscraper.reading.outcome import Diagnosis, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.registry import AnySource
from ekwscraper.runs.recorder import Recorder
from ekwscraper.runs.retention import keep_days
from ekwscraper.store import Store
from ekwscraper.store.head import Lease
from ekwscraper.store.rows import Origin, PageRef, Run, Status, Verdict, Visit, now

RESUME_WITHIN = timedelta(hours=6)
RECENT_RUNS = 16
REUSABLE = (Status.FETCHED, Status.PARSED, Status.NOT_FOUND)
INTERRUPTED = Violation("interrupted", Diagnosis.MISSING_PAGES, "The run was interrupted.")


@dataclass
class OpenRun(Recorder):
    lease: Lease
    reusable: set[str] = field(default_factory=set)
    """Subjects that an earlier sitting of this run has fetched."""
    faults: list[Violation] = field(default_factory=list)
    """Violations of the run as a whole. Each holds it."""
    stop: Violation | None = None
    source_failed: bool = False
    """The stop is the source's doing, so what the run was to verify goes stale."""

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

    def reread(self, subject: str, pages: list[PageRef]) -> None:
        """These stored pages are still good, so `recall` gives them."""
        visit = Visit(subject=subject, status=Status.FETCHED, sitting=self.run.sitting, pages=pages)
        self.store.visits(self.run).put({subject: visit})
        self.reusable.add(subject)

    def _mark(self, subjects: Iterable[str], status: Status) -> None:
        visits = {s: Visit(subject=s, status=status, sitting=self.run.sitting) for s in subjects}
        self.store.visits(self.run).put(visits)

    def recall(self, subject: str) -> tuple[RawPage, ...]:
        """The pages that an earlier sitting fetched for a reusable subject."""
        visit = self.store.visits(self.run).get(subject)
        return self.pages.load(visit.pages if visit else ())


@contextmanager
def opening(
    store: Store,
    source: AnySource,
    kind: Literal["crawl", "import", "replay"],
    scope: str = "",
    sample: bool = False,
    origin: Origin | None = None,
) -> Iterator[OpenRun]:
    """Become the source's one writer, for one run."""
    with (
        store.writing(source.name) as lease,
        running(lease, store, source, kind, scope, sample, origin) as opened,
    ):
        yield opened


@contextmanager
def running(
    lease: Lease,
    store: Store,
    source: AnySource,
    kind: Literal["crawl", "import", "replay"],
    scope: str = "",
    sample: bool = False,
    origin: Origin | None = None,
) -> Iterator[OpenRun]:
    """Start a run, or go on with an unfinished crawl of this scope."""
    keep_days()  # A mistake in it should show before the run, not at its end.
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
    opened = OpenRun(store, source, run, lease, reusable)
    try:
        yield opened
    except BaseException as error:
        with suppress(StoreError):
            _end_early(store, run, error)
        raise
    finally:
        announce(opened)


def require_origin(store: Store, source: str, origin: Origin | None) -> None:
    held = store.records(source).head().origin
    if origin and held and origin != held:
        raise UserError(
            f"{source} holds data from a {held} host, and these pages are from a {origin} one. "
            "Test data and real data never mix: set EKWSCRAPER_HOME to another folder."
        )


def _close_abandoned(store: Store, source: str) -> None:
    # A resumed crawl keeps its number, so it may lie behind the replays that came since.
    for run in islice(store.runs(source), RECENT_RUNS):
        _end_early(store, run, KeyboardInterrupt())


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


def was_stopped_by_values(run: Run) -> bool:
    """The pages that passed beside the misread ones may be misread too."""
    about_values = (Diagnosis.IMPLAUSIBLE_VALUES, Diagnosis.LOCALE, Diagnosis.IDENTITY)
    return run.sample and run.verdict is Verdict.STOPPED and run.diagnosis in about_values


def _unfinished(store: Store, source: str, scope: str) -> tuple[Run | None, set[str]]:
    last = next((r for r in store.runs(source) if (r.kind, r.scope) == ("crawl", scope)), None)
    if last is None or last.verdict is not Verdict.STOPPED or was_stopped_by_values(last):
        return None, set()
    reusable, active = set(), last.started
    for visit in store.visits(last).values():
        if visit.status in REUSABLE:
            reusable.add(visit.subject)
            # By its pages: reading them again in a later sitting makes them no fresher.
            active = max(active, min((page.time for page in visit.pages), default=active))
    return (last, reusable) if reusable and now() - active < RESUME_WITHIN else (None, set())
