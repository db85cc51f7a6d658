"""The default back end: one file in the data folder."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ekwscraper.errors import DamagedStore, StoreError
from ekwscraper.reading.outcome import Fields
from ekwscraper.store.backend import Backend

SCHEMA = """
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS rows (
    name TEXT NOT NULL, part TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL,
    UNIQUE (name, part, key)
);
"""
HERE = "FROM rows WHERE name = ? AND part = ?"
WAIT_SECONDS = 30
NEEDS_ROOM = " Check that its disk has room, then run the same command again."
ADVICE = {
    sqlite3.SQLITE_FULL: NEEDS_ROOM,
    sqlite3.SQLITE_IOERR: NEEDS_ROOM,
    sqlite3.SQLITE_BUSY: " A program is paused in the middle of a write: resume it, or end it.",
}


class Sqlite(Backend):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self._lock = path, threading.Lock()
        with self._locked():
            if not path.exists():
                _create(path)
            self._db = sqlite3.connect(path, timeout=WAIT_SECONDS, check_same_thread=False)
            self._prepare()

    def _prepare(self) -> None:
        """SQLite does not wait for the lock that turns a new file's log on."""
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                self._db.executescript("PRAGMA journal_mode = WAL;" + SCHEMA)
                return
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, OSError) as error:
            if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise DamagedStore(f"{self._path}: {error}") from error
            advice = ADVICE.get(_code(error), "")
            raise StoreError(f"The store {self._path} cannot be used: {error}.{advice}") from error

    def _query(self, sql: str, *values: object) -> list[tuple[str, bytes]]:
        with self._locked():
            return self._db.execute(sql, values).fetchall()

    def _write(self, table: str, sql: str, rows: Sequence[Sequence[object]]) -> int:
        self._pass_fences(table)
        with self._locked(), self._db:
            return self._db.executemany(sql, rows).rowcount

    def get(self, table: str, part: str, keys: Sequence[str]) -> dict[str, bytes]:
        return dict(self._query(f"SELECT key, value {HERE} {_among(keys)}", table, part, *keys))

    def keys(self, table: str, part: str, among: Sequence[str] | None = None) -> list[str]:
        sql = f"SELECT key {HERE} {'' if among is None else _among(among)} ORDER BY key"
        return [row[0] for row in self._query(sql, table, part, *among or ())]

    def between(
        self, table: str, part: str, low: str, high: str, limit: int, reverse: bool
    ) -> list[tuple[str, bytes]]:
        order = "DESC" if reverse else "ASC"
        sql = f"SELECT key, value {HERE} AND key >= ? AND key < ? ORDER BY key {order} LIMIT ?"
        return self._query(sql, table, part, low, high, limit)

    def put(self, table: str, part: str, rows: Mapping[str, bytes]) -> None:
        self._write(
            table,
            "INSERT INTO rows VALUES (?, ?, ?, ?)"
            " ON CONFLICT (name, part, key) DO UPDATE SET value = excluded.value",
            [(table, part, key, value) for key, value in rows.items()],
        )

    def swap(self, table: str, part: str, key: str, old: bytes | None, new: bytes) -> bool:
        if old is None:
            sql = "INSERT OR IGNORE INTO rows VALUES (?, ?, ?, ?)"
            return self._write(table, sql, [(table, part, key, new)]) == 1
        sql = "UPDATE rows SET value = ? WHERE name = ? AND part = ? AND key = ? AND value = ?"
        return self._write(table, sql, [(new, table, part, key, old)]) == 1

    def delete(self, table: str, part: str, keys: Sequence[str] | None) -> None:
        among = "" if keys is None else _among(keys)
        self._write(table, f"DELETE {HERE} {among}", [(table, part, *(keys or ()))])

    def parts(self, table: str) -> list[str]:
        sql = "SELECT DISTINCT part FROM rows WHERE name = ? ORDER BY part"
        return [row[0] for row in self._query(sql, table)]

    def tables(self) -> list[str]:
        return [row[0] for row in self._query("SELECT DISTINCT name FROM rows ORDER BY name")]

    def mirrored(self, source: str) -> None:
        return None

    def mirror(self, source: str, records: Mapping[str, Fields | None]) -> None:
        """Other programs read an export, not this file."""

    def sync(self) -> None:
        # Commits reach the disk at a checkpoint; this one also empties the log of erased rows.
        is_blocked = self._query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
        if is_blocked:
            with self._locked(), Path(f"{self._path}-wal").open("ab") as log:
                os.fsync(log.fileno())

    def close(self) -> None:
        with self._locked():
            self._db.close()


def _code(error: Exception) -> int:
    """SQLite's result code, without the detail in its upper bytes."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _among(keys: Sequence[str]) -> str:
    return f"AND key IN ({', '.join('?' * len(keys))})"


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(path.parent.iterdir()):
        path.parent.chmod(0o700)  # A folder that holds other things keeps its owner's choice.
    path.touch(mode=0o600)
