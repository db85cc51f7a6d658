"""The end of a run: audit it, then publish it or mark what it put in doubt."""

from ekwscraper.audit.evidence import Evidence, Judgement
from ekwscraper.audit.judge import judge
from ekwscraper.runs.baseline import Baseline, baseline
from ekwscraper.runs.drift import follow_drift
from ekwscraper.runs.open_run import OpenRun
from ekwscraper.runs.quarantine import release
from ekwscraper.runs.reconcile import Reconciliation
from ekwscraper.runs.repeats import repeated_holds
from ekwscraper.runs.retention import expire
from ekwscraper.runs.tally import Tally, take_tally
from ekwscraper.store.rows import Run, Status, Verdict, now


def finish(opened: OpenRun) -> Run:
    store, run = opened.store, opened.run
    tally, earlier = take_tally(opened), baseline(store, run)
    judgement = judge(opened.source, _evidence(opened, tally, earlier))
    verdict = _verdict(opened, tally, judgement)
    _note(run, tally, judgement, verdict)
    if run.kind != "replay":
        run.statistics["layouts"] = dict(tally.layouts)
        run.findings += follow_drift(store, run, tally.layouts, tally.sound_layouts)
    store.save_run(run)
    if verdict in (Verdict.PUBLISHED, Verdict.PARTIAL):
        publish(opened, tally, earlier)
    else:
        reconciliation = Reconciliation(opened, tally, earlier.proved)
        reason = f"A later run read other values, and was {verdict} ({run.diagnosis})."
        doubts = reconciliation.doubts(reason)
        store.records(run.source).publish(opened.lease, run.id, doubts, kind="doubts")
        run.counts |= reconciliation.counts
        run.verdict, run.ended = verdict, now()
        store.save_run(run)
        if verdict is not Verdict.HELD:
            store.staged(run).clear()
    expire(opened)
    store.backend.sync()
    return run


def publish(opened: OpenRun, tally: Tally, earlier: Baseline) -> None:
    """For a run that passed its audit, or that a person promoted."""
    store, run = opened.store, opened.run
    reconciliation = Reconciliation(opened, tally, earlier.proved)
    changes = reconciliation.changes()
    store.records(run.source).publish(opened.lease, run.id, changes, origin=run.origin)
    store.absences(run.source).put(tally.absent)
    release(store, run)
    run.counts = {name: n for name, n in run.counts.items() if name != "stale"}
    run.counts |= reconciliation.counts
    run.verdict = Verdict.PARTIAL if tally.failures else Verdict.PUBLISHED
    run.ended = run.ended or now()
    store.save_run(run)
    superseded = [held for held in earlier.held if run.sample and held.id < run.id]
    for done in run, *superseded:
        store.staged(done).clear()


def _evidence(opened: OpenRun, tally: Tally, earlier: Baseline) -> Evidence:
    run = opened.run
    return Evidence(
        sample=run.sample,
        comparisons=Reconciliation(opened, tally, earlier.proved).comparisons(),
        counts=tally.counts,
        now=now(),
        run=run.id,
        replay=run.kind == "replay",
        causes=list(tally.causes.values()),
        faults=[*opened.faults, *repeated_holds(opened)],
        stop=opened.stop,
        complete=run.complete,
        history=earlier.history,
        held=earlier.held[0].statistics if earlier.held and run.sample else {},
    )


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
    run.findings += judgement.findings
    run.statistics |= judgement.statistics | {"low_confidence": tally.low_confidence}
    if verdict is not Verdict.PUBLISHED:
        run.diagnosis, run.evidence = judgement.diagnosis, list(judgement.evidence)
        run.page, run.next_step = judgement.page, judgement.next_step
