"""Copies a whole store into an empty one.

The target's format number is the commit. It says UNFINISHED until the copy is verified, so no
command can use half a store, and a second attempt may safely discard what the first one left.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import zip_longest

from pydantic_core import from_json, to_json

from ekwscraper.errors import StoreError, UserError
from ekwscraper.store import FORMAT, Store
from ekwscraper.store.backend import UNFINISHED, Backend, batched, encode
from ekwscraper.store.head import Head
from ekwscraper.store.records import Records

Part = tuple[str, str]
"""A table and a part of it."""

_FORMAT_ROW = ("numbers", "", "format")


@dataclass(frozen=True)
class Copied:
    rows: int
    records: dict[str, int]
    """Published ones, by source."""


def transfer(old: Store, new: Backend, progress: Callable[[int, int], None]) -> Copied:
    """Raises BusyError while a source is being written."""
    if not (sources := old.sources()):
        raise UserError("The present store is empty, so there is nothing to migrate.")
    with ExitStack() as held:
        leases = [held.enter_context(old.writing(source)) for source in sources]
        _claim(new, sources)
        sizes, done = _sizes(old.backend), 0
        for part in sizes:
            for batch in batched(_rows(old.backend, part), 100):
                new.put(*part, dict(batch))
                progress(done := done + len(batch), sum(sizes.values()))
        records = {source: _build_mirror(new, source) for source in sources}
        _verify(old.backend, new)
        for lease in leases:
            lease.change()  # One that was lost may have let a writer in.
        new.sync()
        _set_format(new, FORMAT)
    return Copied(done, records)


def _claim(new: Backend, sources: list[str]) -> None:
    marks = new.get(*_FORMAT_ROW[:2], _FORMAT_ROW[2:]).values()
    if any(from_json(mark)["value"] == UNFINISHED for mark in marks):
        _discard(new)
    if _sizes(new) or any(next(new.mirrored(name) or iter(()), None) for name in sources):
        raise UserError(
            "The target already holds data, and stores are never merged. Nothing was changed. "
            "If it is an earlier copy of this store, use it; otherwise name an empty one."
        )
    _set_format(new, UNFINISHED)


def _discard(new: Backend) -> None:
    # The mirrors first: the heads tell which there are.
    for source in new.keys("heads", ""):
        for keys in batched([record["_meta"]["key"] for record in new.mirrored(source) or ()]):
            new.mirror(source, dict.fromkeys(keys))
    for part in _sizes(new):
        new.delete(*part, _keys(new, part) if part == _FORMAT_ROW[:2] else None)


def _set_format(new: Backend, number: int) -> None:
    new.put(*_FORMAT_ROW[:2], {_FORMAT_ROW[2]: to_json({"value": number})})
    new.sync()


def _keys(backend: Backend, part: Part) -> list[str]:
    return [key for key in backend.keys(*part) if (*part, key) != _FORMAT_ROW]


def _sizes(backend: Backend) -> dict[Part, int]:
    """Rows by part, of the parts that have any."""
    parts = ((table, part) for table in backend.tables() for part in backend.parts(table))
    return {part: size for part in parts if (size := len(_keys(backend, part)))}


def _rows(backend: Backend, part: Part) -> Iterator[tuple[str, bytes]]:
    for key, row in backend.scan(*part):
        if part[0] == "heads":
            # The lease is the migration's own, on the old store.
            free = {"writer": None, "expires": None}
            yield key, encode(Head.model_validate_json(row).model_copy(update=free))
        elif (*part, key) != _FORMAT_ROW:
            yield key, row


def _build_mirror(new: Backend, source: str) -> int:
    digests: dict[str, int] = {}
    for batch in batched(Records(new, source).all()):
        records = {entry.key: entry.exported() for entry in batch}
        new.mirror(source, records)
        digests |= {key: hash(to_json(record)) for key, record in records.items()}
    mirrored = new.mirrored(source)
    if mirrored and digests != {r["_meta"]["key"]: hash(to_json(r)) for r in mirrored}:
        raise _differs(f"the collection {source}")
    return len(digests)


def _verify(old: Backend, new: Backend) -> None:
    """Reads both sides again, byte for byte."""
    wanted, found = _sizes(old), _sizes(new)
    for part in wanted | found:
        pairs = zip_longest(_rows(old, part), _rows(new, part))
        if wanted.get(part) != found.get(part) or any(ours != theirs for ours, theirs in pairs):
            raise _differs(f"the table {part[0]}")


def _differs(where: str) -> StoreError:
    return StoreError(
        f"The copy differs from the store in {where}, so it is not put to use. The old store is "
        "intact. Stop whatever else writes to either, and run the same command again."
    )
