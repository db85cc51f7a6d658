"""The raw layer: each distinct body of a source once, compressed, under its hash."""

from collections.abc import Iterable
from itertools import islice

import zstandard

from ekwscraper.errors import StoreError
from ekwscraper.reading.page import RawPage
from ekwscraper.store.backend import Backend, batched, encode
from ekwscraper.store.rows import PageRef


class Pages:
    """A row is the page's first arrival as a line of JSON, then its body."""

    def __init__(self, backend: Backend, source: str) -> None:
        self._backend, self._at = backend, ("pages", source)

    def keep(self, pages: Iterable[RawPage]) -> None:
        for batch in batched(pages, 64):
            new = {page.id: page for page in reversed(batch)}
            for known in self._backend.keys(*self._at, list(new)):
                del new[known]
            rows = {
                id: encode(PageRef.of(page)) + b"\n" + zstandard.compress(page.body)
                for id, page in new.items()
            }
            if rows:
                self._backend.put(*self._at, rows)

    def load(self, refs: Iterable[PageRef]) -> tuple[RawPage, ...]:
        wanted = list(refs)
        rows: dict[str, bytes] = {}
        for batch in batched({ref.id for ref in wanted}):
            rows |= self._backend.get(*self._at, batch)
        if gone := [ref.id for ref in wanted if ref.id not in rows]:
            raise StoreError(f"Raw page {gone[0][:12]} is no longer in the store.")
        return tuple(ref.with_body(_body(rows[ref.id])) for ref in wanted)

    def find(self, prefix: str) -> list[RawPage]:
        """Up to two pages whose id starts so, as they first arrived."""
        return [
            PageRef.model_validate_json(row.partition(b"\n")[0]).with_body(_body(row))
            for _, row in islice(self._backend.scan(*self._at, prefix), 2)
        ]

    def ids(self) -> list[str]:
        return self._backend.keys(*self._at)

    def delete(self, ids: Iterable[str]) -> None:
        for batch in batched(ids):
            self._backend.delete(*self._at, batch)


def _body(row: bytes) -> bytes:
    return zstandard.decompress(row.partition(b"\n")[2])
