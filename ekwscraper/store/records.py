"""A source's published records, their history, and how one publication becomes the next.

A publication's changes are written aside. Moving the head's pointer to them is the commit:
from then on readers lay them over the records. They are then folded in, which is idempotent,
so the next writer finishes a fold that a crash cut short.
"""

from collections.abc import Callable, Iterable, Iterator
from heapq import merge
from itertools import groupby
from operator import itemgetter
from tempfile import SpooledTemporaryFile
from typing import Literal, TypeVar

from ekwscraper.store.backend import SEPARATOR, Backend, Table, batched, encode, ordinal
from ekwscraper.store.head import Head, Lease, Publication
from ekwscraper.store.rows import Change, Entry, Origin, Version, now

UNDO_DEPTH = 5

T = TypeVar("T")


class Records:
    def __init__(self, backend: Backend, source: str) -> None:
        self._backend, self._source = backend, source
        self._heads = Table(backend, "heads", "", Head)
        self._records = Table(backend, "records", source, Entry)
        self._history = Table(backend, "history", source, Version)
        self.publications = Table(backend, "publications", source, Publication)

    def head(self) -> Head:
        return self._heads.get(self._source) or Head()

    def get(self, key: str) -> Entry | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[str]) -> dict[str, Entry]:
        wanted = list(keys)

        def read(unfolded: Publication | None) -> dict[str, Entry]:
            found: dict[str, Entry | None] = dict(self._records.get_many(wanted))
            if unfolded:
                found |= {k: c.after for k, c in self.changes(unfolded).get_many(wanted).items()}
            return {key: entry for key, entry in found.items() if entry}

        return self._of_one_publication(read)

    def all(self) -> Iterator[Entry]:
        """One whole publication in key order, whatever writers do meanwhile."""
        with SpooledTemporaryFile(4 * 2**20) as spool:

            def copy(unfolded: Publication | None) -> None:
                spool.seek(0)
                spool.truncate()
                for row in self._rows(unfolded):
                    spool.write(row + b"\n")

            self._of_one_publication(copy)
            spool.seek(0)
            yield from map(Entry.model_validate_json, spool)

    def history(self, key: str | None = None) -> Iterator[Version]:
        """Versions by key, oldest first."""
        prefix, head = "" if key is None else key + SEPARATOR, self.head()
        last = head.latest.number if head.latest else 0
        stored = (row for row in self._history.items(prefix) if row[1].publication <= last)
        unfolded: Iterable[tuple[str, Version]] = ()
        if head.latest and not head.folded:
            versions = _versions(head.latest, self.changes(head.latest).values(key or ""))
            unfolded = (row for row in versions if row[0].startswith(prefix))
        for _, same in groupby(merge(stored, unfolded, key=itemgetter(0)), key=itemgetter(0)):
            yield next(same)[1]

    def changes(self, publication: Publication) -> Table[Change]:
        """Kept for the publications in the head's `undoable`."""
        return self._changes(publication.part)

    def publish(
        self,
        lease: Lease,
        run: int,
        changes: Iterable[Change],
        kind: Literal["run", "doubts", "rollback"] = "run",
        origin: Origin | None = None,
    ) -> None:
        """Show readers all these changes at once. A rollback undoes the last of `undoable`."""
        latest = self.head().latest
        number = latest.number + 1 if latest else 1
        # The token keeps a writer that lost its lease out of its successor's rows.
        part = f"{self._source}/{number}/{lease.token}"
        lease.change(lambda head: head.parts.append(part))
        written = 0
        for batch in batched(changes):
            self._changes(part).put({change.key: change for change in batch})
            written += len(batch)
        publication = Publication(number=number, run=run, kind=kind, time=now(), part=part)

        def point(head: Head) -> None:
            head.latest, head.folded, head.origin = publication, False, head.origin or origin
            if kind == "run":
                head.undoable = [*head.undoable, publication][-UNDO_DEPTH:]
            elif kind == "rollback":
                head.undoable.pop()

        if written or kind == "rollback":
            lease.change(point)
            self._backend.sync()
        self.settle(lease)

    def erase(self, lease: Lease, key: str) -> None:
        """Leave no trace of a record, not even one that a rollback could restore."""
        self.settle(lease)
        for publication in self.head().undoable:
            self.changes(publication).delete([key])
        self._history.delete([name for name, _ in self._history.items(key + SEPARATOR)])
        self._backend.mirror(self._source, {key: None})
        # Last, so that an erasure that is cut short can be asked for again.
        self._records.delete([key])

    def settle(self, lease: Lease) -> None:
        """Fold in the latest publication and drop the changes that nothing needs."""
        head = lease.change()
        if head.latest and not head.folded:
            self._fold(lease, head.latest)
            lease.change(lambda head: setattr(head, "folded", True))
        needed = [publication.part for publication in head.undoable]
        if unneeded := set(head.parts) - set(needed):
            for part in unneeded:
                self._changes(part).clear()
            lease.change(lambda head: setattr(head, "parts", needed))

    def _fold(self, lease: Lease, publication: Publication) -> None:
        for batch in batched(self.changes(publication).values()):
            lease.change()
            self._records.put({c.key: c.after for c in batch if c.after})
            self._records.delete(c.key for c in batch if not c.after)
            self._history.put(dict(_versions(publication, batch)))
            self._backend.mirror(
                self._source, {c.key: c.after.exported() if c.after else None for c in batch}
            )
        self.publications.put({ordinal(publication.number): publication})

    def _changes(self, part: str) -> Table[Change]:
        return Table(self._backend, "changes", part, Change)

    def _of_one_publication(self, read: Callable[[Publication | None], T]) -> T:
        """Read again if the head moved meanwhile, since the rows may then be a mixture."""
        head = self.head()
        while True:
            result = read(None if head.folded else head.latest)
            before, head = head, self.head()
            if (before.latest, before.folded) == (head.latest, head.folded):
                return result

    def _rows(self, unfolded: Publication | None) -> Iterator[bytes]:
        changed = (
            (key, encode(change.after) if change.after else b"")
            for key, change in (self.changes(unfolded).items() if unfolded else ())
        )
        stored = self._backend.scan("records", self._source)
        for _, same in groupby(merge(changed, stored, key=itemgetter(0)), key=itemgetter(0)):
            if row := next(same)[1]:
                yield row


def _versions(publication: Publication, changes: Iterable[Change]) -> Iterator[tuple[str, Version]]:
    for change in changes:
        if change.new_version:
            yield (
                change.key + SEPARATOR + ordinal(publication.number),
                Version(
                    key=change.key,
                    publication=publication.number,
                    run=publication.run,
                    time=publication.time,
                    entry=change.after,
                ),
            )
