"""The end of a run: audit it, then publish it or mark what it put in doubt."""

from collections.abc import Iterator
from itertools import islice

from ekwscraper.audit.evidence import Evidence, Judgement, Statistics
from ekwscraper.audit.judge import judge
from ekwscraper.reading.outcome import Diagnosis
from ekwscraper.runs.open_run import OpenRun
from ekwscraper.runs.quarantine import release
from ekwscraper.runs.reconcile import Reconciliation
from ekwscraper.runs.tally import Tally, take_tally
from ekwscraper.store.rows import Run, Status, Verdict, now

HISTORY_RUNS = 14


def finish(opened: OpenRun) -> Run:
    store, run = opened.store, opened.run
    tally = take_tally(opened)
    reconciliation = Reconciliation(opened, tally)
    evidence = Evidence(
        sample=run.sample,
        comparisons=reconciliation.comparisons(),
        counts=tally.counts,
        now=now(),
        causes=list(tally.causes.values()),
        faults=opened.faults,
        stop=opened.stop,
        complete=run.complete,
        history=list(islice(_history(opened), HISTORY_RUNS)),
    )
    judgement = judge(opened.source, evidence)
    verdict = _verdict(opened, tally, judgement)
    _note(run, tally, judgement, verdict)
    store.save_run(run)
    records = store.records(run.source)
    if verdict in (Verdict.PUBLISHED, Verdict.PARTIAL):
        store.absences(run.source).put(tally.absent)
        records.publish(opened.lease, run.id, reconciliation.changes(), origin=run.origin)
        release(store, run)
    else:
        reason = f"A later run read other values, and was {verdict} ({run.diagnosis})."
        records.publish(opened.lease, run.id, reconciliation.doubts(reason), kind="doubts")
    run.counts |= reconciliation.counts
    run.verdict, run.ended = verdict, now()
    store.save_run(run)
    if verdict is not Verdict.HELD:
        store.staged(run).clear()
    store.backend.sync()
    return run


def _history(opened: OpenRun) -> Iterator[Statistics]:
    for run in opened.store.runs(opened.run.source) if opened.run.sample else ():
        if run.is_published and run.sample and run.scope == opened.run.scope:
            yield run.statistics


def _verdict(opened: OpenRun, tally: Tally, judgement: Judgement) -> Verdict:
    if opened.stop:
        return Verdict.STOPPED
    answers = tally.counts["records"] + len(tally.skipped)
    if not answers + (0 if opened.run.sample else len(tally.absent)):
        only_unfetched = tally.failures and not tally.counts[Status.QUARANTINED]
        return Verdict.STOPPED if only_unfetched and opened.run.kind == "crawl" else Verdict.FAILED
    if judgement.holds:
        return Verdict.HELD
    return Verdict.PARTIAL if tally.failures else Verdict.PUBLISHED


def _note(run: Run, tally: Tally, judgement: Judgement, verdict: Verdict) -> None:
    run.counts |= tally.counts
    run.findings, run.statistics = list(judgement.findings), judgement.statistics
    if verdict is not Verdict.PUBLISHED:
        run.diagnosis = judgement.diagnosis or Diagnosis.MISSING_PAGES
        run.evidence = list(judgement.evidence) or ["No page held a record."]
        run.page, run.next_step = judgement.page, judgement.next_step
