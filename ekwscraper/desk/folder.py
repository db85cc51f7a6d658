"""Watches the folder that a browser saves into. Files are only read, and stay where they are."""

import logging
import os
import socket
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path

from ekwscraper.desk.intake import Receipt, receive, saved
from ekwscraper.desk.words import Mistake
from ekwscraper.errors import UserError
from ekwscraper.store import Store
from ekwscraper.store.backend import Table
from ekwscraper.store.rows import Row, now

PAUSE_SECONDS = 0.4
BATCH, KEPT = 120, 200
_SUFFIXES = (".html", ".htm", ".xhtml", ".mhtml", ".mht", ".pdf")
_ASSET_FOLDERS = ("_files", "_pliki")

log = logging.getLogger(__name__)

Stamp = tuple[str, int, int]
"""A file's path, size and time. A name that is saved again has a new stamp."""


class _Folder(Row):
    path: str


class _Read(Row):
    """Its key is a stamp's digest, since file names may hold register numbers."""


class Watcher:
    def __init__(self, store: Store) -> None:
        self._store, self._machine = store, socket.gethostname()
        chosen = self._folders.get(self._machine)
        self.folder = Path(chosen.path) if chosen else None
        self.error: UserError | None = None
        self.receipts: deque[tuple[int, Receipt]] = deque(maxlen=KEPT)
        """The latest ones, each with its place in `count`."""
        self.count = 0
        self._began = now().timestamp()
        self._settling: set[Stamp] = set()
        self._done: set[Stamp] = set()
        self._stop, self._scanning = threading.Event(), threading.Lock()

    @property
    def _folders(self) -> Table[_Folder]:
        return self._store.state("watched folders", _Folder)

    def choose(self, typed: str) -> None:
        """An empty name ends the watch."""
        name = os.path.expanduser(os.path.expandvars(typed.strip().strip('"')))  # noqa: PTH111
        if name and not (os.path.isabs(name) and os.path.isdir(name)):  # noqa: PTH112, PTH117
            raise Mistake("There is no folder {name}. Give its whole path.", name=name)
        self.stop()
        self.folder, self.error, self._began = Path(name) if name else None, None, now().timestamp()
        self._folders.delete([self._machine])
        self._folders.put({self._machine: _Folder(path=name)} if name else {})

    def start(self) -> None:
        if self.folder:
            self._stop = threading.Event()
            threading.Thread(target=self._watch, args=(self._stop,), daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def scan(self) -> None:
        """Read the files that have not changed since the last scan. Others are being written."""
        with self._scanning:
            present = set(self._stamps())
            settled = sorted(present & self._settling - self._done, key=lambda stamp: stamp[2])
            self._settling, self._done = present, self._done & present
            read = self._store.state("watched files", _Read)
            digests = {_digest(stamp): stamp for stamp in settled}
            self._done.update(digests.pop(known) for known in read.get_many(digests))
            batch = {
                digest: (stamp, saved(Path(stamp[0])))
                for digest, stamp in islice(digests.items(), BATCH)
            }
            # On Windows a browser or a virus scanner may still hold the file.
            batch = {d: pair for d, pair in batch.items() if not _is_locked(*pair)}
            if batch:
                receive(self._store, [receipt for _, receipt in batch.values()])
                read.put(dict.fromkeys(batch, _Read()))
            for stamp, receipt in batch.values():
                self._done.add(stamp)
                # A downloads folder is full of old files that have nothing to do with registers.
                if receipt.number or stamp[2] / 1e9 >= self._began - 2:
                    self.count += 1
                    self.receipts.append((self.count, receipt))

    def _watch(self, stop: threading.Event) -> None:
        while not stop.wait(PAUSE_SECONDS):
            try:
                self.scan()
                self.error = None
            except UserError as error:
                self.error = error
            except Exception as error:
                log.error("Watching the folder raised %s.", type(error).__name__)
                self.error = Mistake("The folder cannot be read because of a bug in the program.")

    def _stamps(self) -> Iterator[Stamp]:
        if self.folder and not self.folder.is_dir():
            raise Mistake("There is no folder {name}. Give its whole path.", name=self.folder)
        for folder, inner, names in os.walk(self.folder) if self.folder else ():
            inner[:] = [name for name in inner if not name.endswith(_ASSET_FOLDERS)]
            for name in (n for n in names if n.lower().endswith(_SUFFIXES) and n[0] != "."):
                with suppress(OSError):
                    status = (path := Path(folder, name)).stat()
                    # Browsers reserve the name with an empty file.
                    if status.st_size:
                        yield str(path), status.st_size, status.st_mtime_ns


def _is_locked(stamp: Stamp, receipt: Receipt) -> bool:
    is_unreadable = receipt.violation is not None and receipt.violation.check == "unreadable_file"
    return is_unreadable and abs(now().timestamp() - stamp[2] / 1e9) < 30


def _digest(stamp: Stamp) -> str:
    return sha256(ascii(stamp).encode()).hexdigest()[:24]
