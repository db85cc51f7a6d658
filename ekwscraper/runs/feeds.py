"""A feed's way into a run: in parts, with each bad row apart, and judged whole or not."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from itertools import takewhile
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from ekwscraper.audit.evidence import GateResult
from ekwscraper.messages import Message
from ekwscraper.reading.catalogue import Catalogue
from ekwscraper.reading.catalogue.feed import arrival, feed_parts
from ekwscraper.reading.feeds.file import FeedFile
from ekwscraper.reading.feeds.part import FeedPart, FeedRow
from ekwscraper.reading.outcome import Diagnosis, Record, Refusal, Violation
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.refusals import damaged
from ekwscraper.reading.source import Dossier
from ekwscraper.runs.case import Case, validate
from ekwscraper.runs.open_run import OpenRun
from ekwscraper.runs.workers import Progress
from ekwscraper.store.rows import now

_FEW_ROWS, _TAIL_ROWS = 10, 25


class FeedSummary(BaseModel):
    """What a run keeps of its feed, for the next one to be compared with."""

    time: datetime | None = None
    files: list[str] = []
    tails: list[list[str]] = []
    """The last keys of each file that has no end mark, as hashes."""
    ends_openly: bool = False
    lacks_its_end: bool = False
    spared: list[str] = []
    """The keys of the last feed's final rows, as hashes, as far as this one lacks them."""


class FeedIntake:
    """Its methods use the store."""

    def __init__(self, opened: OpenRun, source: Catalogue) -> None:
        self._opened, self._source = opened, source
        runs = (run for run in opened.store.runs(source.name) if run.is_published)
        known: object = next(
            (run.statistics["feed"] for run in runs if "feed" in run.statistics), {}
        )
        self._before, self._summary = FeedSummary.model_validate(known), FeedSummary()
        self._unmet = {key for tail in self._before.tails for key in tail}
        self._subjects: set[str] = set()
        self.is_whole = True

    def cases(self, origin: RawPage, content: IO[bytes]) -> Iterator[list[Case]]:
        """Those of each part, with their pages stored. A file that fails holds the run."""
        tail: deque[str] = deque(maxlen=_TAIL_ROWS)
        definition = self._source.definition
        try:
            file = FeedFile(content, definition.encoding, definition.locale)
            for part in feed_parts(file, definition):
                cases = self._sorted(part, origin)
                self._opened.keep(case.dossier.pages[0] for case in cases)
                if not file.has_end_mark:
                    tail += (keys := [*map(_hash, _keys(cases))])
                    self._unmet.difference_update(keys)
                yield cases
            self._check_open_line(file, part, origin)
            self._note(file, origin, list(tail))
        except Refusal as refusal:
            self.refuse(origin.file or origin.url.partition("?")[0], refusal.violation)

    def refuse(self, name: str, violation: Violation) -> None:
        self.is_whole = False
        message = Message("{name}: {cause}", name=name, cause=violation.message)
        self._opened.faults.append(replace(violation, message=message, page=None))

    def close(self) -> None:
        before, summary, feed = self._before, self._summary, self._source.definition.feed
        is_older = before.time and summary.time and summary.time < before.time
        if is_older and self._opened.run.kind == "import" and summary.files != before.files:
            message = Message(
                "The file was written at {time:%Y-%m-%d %H:%M:%S} UTC, before the feed that is "
                "published. If it is the newer one all the same, save it again.",
                time=summary.time,
            )
            self._opened.faults.append(
                Violation("older_feed", Diagnosis.IMPLAUSIBLE_VALUES, message)
            )
        elif self.is_whole and feed and feed.whole:
            run, summary.lacks_its_end = self._opened.run, self._lacks_its_end()
            run.is_full_crawl, run.complete = True, not summary.lacks_its_end
            summary.spared = self._lost_from_the_end()
            run.spared = self._published_as(summary.spared)
            run.statistics["feed"] = summary.model_dump(mode="json")
            if summary.spared and summary.tails:
                message = Message(
                    "The last feed's final rows are missing, so this one may be cut off. They are "
                    "removed once another file lacks them too."
                )
                run.findings.append(GateResult("feed_end", "warn", message))

    def _lacks_its_end(self) -> bool:
        """A file that is cut between two lines shows it in no other way."""
        if self._before.files == self._summary.files:
            return self._before.lacks_its_end
        return any(
            len(tail) == _TAIL_ROWS and self._unmet >= {*tail} for tail in self._before.tails
        )

    def _lost_from_the_end(self) -> list[str]:
        if self._before.files == self._summary.files:
            return self._before.spared
        ends = (takewhile(self._unmet.__contains__, reversed(t)) for t in self._before.tails)
        return [key for end in ends for key in end]

    def _published_as(self, hashes: list[str]) -> list[str]:
        records = self._opened.store.records(self._source.name).all() if hashes else ()
        return [record.key for record in records if _hash(record.key) in hashes]

    def _sorted(self, part: FeedPart, origin: RawPage) -> list[Case]:
        """A bad row gets a subject of its own, so that it alone waits for a person."""
        whole = self._case(part, origin)
        if not (violations := whole.outcome.violations):
            return [whole]
        keys = self._source.keys_by_row(whole.dossier.pages[0])
        refused = {violation.where.partition(",")[0] for violation in violations}
        refused_keys = set(whole.outcome.refused_keys)
        apart: dict[str, list[FeedRow]] = defaultdict(list)
        sound = []
        for row in part.rows:
            own = keys.get(row.place, [])
            if row.place in refused or refused_keys.intersection(own):
                apart[own[0] if own else f"[{_hash(str(row.value))}]"].append(row)
            else:
                sound.append(row)
        # When most rows fail, the fault is in the feed's layout and not in them.
        if not apart or len(apart) > max(_FEW_ROWS, len(sound)):
            return [whole]
        cases = [self._case(replace(part, rows=rows), origin, key) for key, rows in apart.items()]
        return [*cases, self._case(replace(part, rows=sound), origin)] if sound else cases

    def _case(self, part: FeedPart, origin: RawPage, key: str | None = None) -> Case:
        page = part.as_page(origin)
        # Rows move between parts from day to day, so no later part has this one's name.
        subject = f"row {key}" if key else f"{part.rows[0].place} onwards [{page.id[:8]}]"
        subject += f" [{page.id[:8]}]" * (subject in self._subjects)
        self._subjects.add(subject)
        return validate(self._source, Case(Dossier(subject, (page,))))

    def _check_open_line(self, file: FeedFile, part: FeedPart, origin: RawPage) -> None:
        """Only the last feed can vouch for a last line without a line break. Raises Refusal."""
        before, row = self._before, part.rows[-1]
        if file.doubted_cell is not None and not before.files:
            message = Message(
                "The file has no line break after {place}, so its last cell may be cut short. "
                "Compare that row with the supplier's list.",
                place=row.place,
            )
            self._opened.run.findings.append(GateResult("feed_end", "warn", message))
        lacks_last_row = any(self._unmet.intersection(tail[-1:]) for tail in before.tails)
        if not (file.open_line and before.files and (lacks_last_row or not before.ends_openly)):
            return
        page = replace(part, rows=[row]).as_page(origin)
        records = self._source.read(Dossier(row.place, (page,))).records
        if row.place != file.open_line or not self._is_published(records):
            raise damaged(
                "cut_off",
                Message(
                    "It may be cut off: {open_line} has no end, and is not as in the last feed. If "
                    "the file is whole, add a line break at its end.",
                    open_line=file.open_line,
                ),
            )

    def _note(self, file: FeedFile, origin: RawPage, tail: list[str]) -> None:
        summary = self._summary
        summary.time = min(summary.time or origin.time, origin.time)
        summary.files = sorted([*summary.files, file.digest])
        summary.tails += [tail] if tail else []
        summary.ends_openly |= bool(file.open_line)

    def _is_published(self, records: Sequence[Record]) -> bool:
        known = self._opened.store.records(self._source.name).get_many(r.key for r in records)
        return bool(records) and all(
            r.key in known and known[r.key].fields == r.fields for r in records
        )


def import_feed(
    opened: OpenRun, source: Catalogue, files: Sequence[Path], progress: Progress
) -> None:
    """The files together are the feed."""
    intake = FeedIntake(opened, source)
    for number, path in enumerate(files):
        try:
            origin, content = arrival(path)
        except Refusal as refusal:
            intake.refuse(path.name.encode(errors="replace").decode(), refusal.violation)
            continue
        with content:
            size = path.stat().st_size
            for cases in intake.cases(replace(origin, time=min(origin.time, now())), content):
                opened.record(cases)
                progress(100 * number + 100 * content.tell() // size, 100 * len(files))
    intake.close()


def _keys(cases: Iterable[Case]) -> Iterator[str]:
    for case in cases:
        yield from (record.key for record in case.outcome.records)
        yield from case.outcome.refused_keys


def _hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:12]
