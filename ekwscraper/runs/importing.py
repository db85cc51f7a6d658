"""Saved pages through the same steps as crawled ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ekwscraper.errors import UserError
from ekwscraper.hosts import origin_of
from ekwscraper.reading.outcome import Failure, Refusal, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.saved import find_saved, read_saved
from ekwscraper.reading.source import Dossier
from ekwscraper.registry import AnySource
from ekwscraper.runs.case import Case, reader_crash, validate
from ekwscraper.runs.finish import finish
from ekwscraper.runs.open_run import OpenRun, Progress, opening, require_origin
from ekwscraper.store import Store
from ekwscraper.store.backend import batched
from ekwscraper.store.rows import PageRef, Run

Arrival = RawPage | Case
"""A page, or the case of a file that could not become one."""


def import_files(
    store: Store,
    source: AnySource,
    paths: Sequence[Path],
    arguments: Mapping[str, str],
    progress: Progress = lambda done, total: None,
) -> Run:
    options = source.parse_options(arguments)
    files, ignored = find_saved(paths)
    if not files:
        raise UserError(f"There are no saved pages in {', '.join(map(str, paths))}.")

    def arrivals() -> Iterator[Arrival]:
        for done, file in enumerate(files):
            progress(done, 2 * len(files))
            try:
                yield read_saved(file)
            except Refusal as refusal:
                yield Case.failed(Dossier(_printable(file), ()), refusal.violation)

    def second_half(done: int, total: int) -> None:
        progress(total + done, 2 * total)

    with opening(store, source, "import") as opened:
        opened.run.counts = {"files": len(files), "ignored_files": len(ignored)}
        import_pages(opened, arrivals(), options, second_half)
        return finish(opened)


def import_pages(
    opened: OpenRun,
    arrivals: Iterable[Arrival],
    options: Mapping[str, str],
    progress: Progress = lambda done, total: None,
) -> None:
    """Store the pages, sort them by subject, then read each subject with all that is known."""
    placed: dict[str, dict[str, PageRef]] = defaultdict(dict)
    for batch in batched(arrivals, 64):
        pages = [arrival for arrival in batch if isinstance(arrival, RawPage)]
        _note_origin(opened, pages)
        opened.keep(pages)
        unplaced = [arrival for arrival in batch if isinstance(arrival, Case)]
        for page in pages:
            subject = _place(opened.source, page)
            if isinstance(subject, str):
                placed[subject].setdefault(page.id, PageRef.of(page))
            else:
                unplaced.append(_unplaced(page, subject, options))
        record(opened, unplaced)
    done, stored = 0, opened.store.pages(opened.source.name)
    for subjects in batched(placed, 32):
        known = _known_pages(opened, subjects)
        cases = []
        for subject in subjects:
            refs = known[subject]
            ids = {ref.id for ref in refs}
            refs += [ref for ref in placed[subject].values() if ref.id not in ids]
            cases.append(Case(Dossier(subject, stored.load(refs), options)))
        record(opened, cases)
        progress(done := done + len(subjects), len(placed))


def record(opened: OpenRun, cases: Sequence[Case]) -> None:
    """What the item pipelines do in a crawl."""
    for case in cases:
        opened.check_dates(validate(opened.source, case))
    opened.quarantine(cases)
    opened.stage(cases)


def _place(source: AnySource, page: RawPage) -> str | Violation:
    try:
        return source.place(page)
    except Exception as error:
        return reader_crash(error)


def _unplaced(page: RawPage, violation: Violation, options: Mapping[str, str]) -> Case:
    name = page.file or page.url
    if violation.failure is not Failure.READING:
        return Case.failed(Dossier(name, ()), violation)
    # People save many pages under one name, and each keeps its own place in the quarantine.
    return Case.failed(Dossier(f"{name} [{page.id[:8]}]", (page,), options), violation)


def _known_pages(opened: OpenRun, subjects: Sequence[str]) -> dict[str, list[PageRef]]:
    """A register's sections may come in several imports."""
    known: dict[str, list[PageRef]] = defaultdict(list)
    if opened.source.lookup:
        for key, entry in opened.store.records(opened.source.name).get_many(subjects).items():
            known[key] += entry.pages
        for key, held in opened.store.quarantine(opened.source.name).get_many(subjects).items():
            ids = {ref.id for ref in known[key]}
            known[key] += [ref for ref in held.visit.pages if held.is_open and ref.id not in ids]
    return known


def _note_origin(opened: OpenRun, pages: Iterable[RawPage]) -> None:
    for origin in {origin_of(page.url) for page in pages} - {None}:
        require_origin(opened.store, opened.source.name, origin)
        if opened.run.origin not in (None, origin):
            raise UserError(
                "Some of these pages were saved from a loopback host and some from a real one. "
                "Test data and real data never mix: import them into separate data folders."
            )
        opened.run.origin = origin


def _printable(path: Path) -> str:
    """File names need not be valid Unicode."""
    return str(path).encode(errors="replace").decode()
