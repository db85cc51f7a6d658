"""What a person may decide against the audit: to publish a held run, or to take one back."""

import getpass
from collections.abc import Iterator

from ekwscraper.alerts.announce import announce
from ekwscraper.errors import UserError
from ekwscraper.registry import load_source
from ekwscraper.runs.baseline import baseline, is_promoted
from ekwscraper.runs.finish import publish
from ekwscraper.runs.open_run import OpenRun, require_origin
from ekwscraper.runs.tally import take_tally
from ekwscraper.store import Store
from ekwscraper.store.backend import batched
from ekwscraper.store.head import Publication
from ekwscraper.store.records import UNDO_DEPTH, Records
from ekwscraper.store.rows import Change, Decision, Doubt, Run, Verdict, now


def promote(store: Store, id: int, reason: str, who: str | None = None) -> Run:
    """Publish what a held run staged, and judge the next runs against it."""
    if not reason.strip():
        raise UserError("Say why the change is real: --reason is recorded with the run.")
    source = load_source(store.run(id).source)
    with store.writing(source.name) as lease:
        run = store.run(id)
        _require_promotable(store, run)
        opened = OpenRun(store, source, run, lease)
        if not is_promoted(run):
            run.decisions.append(
                Decision(action="promote", who=who or current_user(), reason=reason)
            )
        # Recorded first: if this is cut short, promoting again finishes it.
        store.save_run(run)
        tally, run.next_step = take_tally(opened), ""
        if not tally.failures:
            run.diagnosis, run.evidence, run.page = None, [], None
        publish(opened, tally, baseline(store, run))
        store.backend.sync()
        announce(opened)
    return run


def _require_promotable(store: Store, run: Run) -> None:
    if run.verdict is not Verdict.HELD:
        verdict = run.verdict.replace("_", " ")
        raise UserError(f"Run {run.id} is {verdict}, and only a held run can be promoted.")
    require_origin(store, run.source, run.origin)
    if next(store.staged(run).values(), None) is None:
        raise UserError(
            f"The records of run {run.id} are no longer kept: a later crawl was published, or "
            f"they expired. Nothing was changed. See: ekwscraper runs {run.source}"
        )


def last_published(store: Store, source: str) -> Run:
    """The run that a rollback would take back."""
    if undoable := store.records(source).head().undoable:
        return store.run(undoable[-1].run)
    raise UserError(
        f"{source} has no publication to roll back. The last {UNDO_DEPTH} are kept for that."
    )


def rollback(
    store: Store, source: str, reason: str = "", who: str | None = None, only: int | None = None
) -> Run:
    """Restore what the last publication replaced, as stale. `only` is the run that was meant."""
    with store.writing(source) as lease:
        records = store.records(source)
        run = _cut_short(store, records)
        if run is None:
            run = last_published(store, source)
            if only not in (None, run.id):
                raise UserError(f"Run {run.id} was published meanwhile. Nothing was changed.")
            run.decisions.append(
                Decision(action="rollback", who=who or current_user(), reason=reason)
            )
            store.save_run(run)
            undone = _undone(records, records.head().undoable[-1])
            records.publish(lease, run.id, undone, kind="rollback")
        run.verdict = Verdict.ROLLED_BACK
        store.save_run(run)
        store.backend.sync()
    return run


def _cut_short(store: Store, records: Records) -> Run | None:
    """Repeating a rollback that was killed after its commit must not undo one run more."""
    latest = records.head().latest
    run = store.run(latest.run) if latest and latest.kind == "rollback" else None
    return run if run and run.is_published else None


def _undone(records: Records, publication: Publication) -> Iterator[Change]:
    reason = f"Run {publication.run}, which read it later, was rolled back."
    for batch in batched(records.changes(publication).values()):
        current = records.get_many(change.key for change in batch)
        for change in batch:
            present, restored = current.get(change.key), change.before
            if restored:
                pages = [page.id for page in change.after.pages] if change.after else []
                restored.doubt = Doubt(reason=reason, since=now(), pages=pages)
            if present or restored:
                yield Change(
                    key=change.key, before=present, after=restored, new_version=change.new_version
                )


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"
