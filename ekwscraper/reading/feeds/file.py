"""A feed's file: what it is, whatever it is called, and its rows in parts of bounded size."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import IO, cast
from zipfile import BadZipFile, ZipFile

from w3lib.encoding import html_body_declared_encoding, read_bom

from ekwscraper.errors import UserError
from ekwscraper.messages import Message
from ekwscraper.reading.feeds.formats import Format, data_format
from ekwscraper.reading.feeds.json_rows import is_json_lines, json_lines, json_rows
from ekwscraper.reading.feeds.part import FeedPart, FeedRow
from ekwscraper.reading.feeds.table_rows import (
    CsvLines,
    HeaderScore,
    Table,
    ended,
    sheet_rows,
    table_of,
)
from ekwscraper.reading.feeds.xml_rows import xml_rows
from ekwscraper.reading.limits import MAX_FEED_BYTES, MAX_FEED_ROWS, MAX_RECORD_BYTES, MB
from ekwscraper.reading.refusals import damaged
from ekwscraper.reading.sheets import workbook_grids

PART_ROWS, PART_BYTES = 200, MB // 2

_HEAD = 2**16
_ZIP, _OLD_WORKBOOK, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
_WESTERN = ("da", "de", "es", "fi", "fr", "it", "nb", "nl", "pt", "sv")
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "content.xml"}


class FeedFile:
    """Each method raises Refusal for a file that is damaged, cut off or too large."""

    def __init__(
        self, file: IO[bytes], encoding: str | None = None, locale: str | None = None
    ) -> None:
        self._encoding = encoding
        # Excel marks no code page, and writes that of the supplier's language.
        self._code_page = "cp1252" if (locale or "")[:2] in _WESTERN else "cp1250"
        self.open_line: str | None = None
        """Once a text table is read: the place of its last line, if that has no line break."""
        self.doubted_cell: str | None = None
        """That line's last cell, if nothing shows that it is whole."""
        with _unpacking():
            self._file, self.is_workbook = _unpacked(file)

    @cached_property
    def head(self) -> str:
        return "" if self.is_workbook else self.start(_HEAD)

    def start(self, characters: int) -> str:
        with self._text() as text:
            return text.read(characters)

    @cached_property
    def format(self) -> Format | None:
        """None for a web page, and for what is neither text nor a workbook."""
        if self.is_workbook:
            return "table"
        is_other = self.head.lstrip().startswith(("<", "%PDF", "{\\rtf")) or "\0" in self.head[:100]
        return data_format(self.head) or (None if is_other else "table")

    @cached_property
    def has_end_mark(self) -> bool:
        return self.is_workbook or not (self.format == "table" or is_json_lines(self.head))

    def tables(self, score: HeaderScore, sheets: Iterable[str] = ()) -> list[Table]:
        """A text file's table, or those of a workbook's named or else visible sheets."""
        if not self.is_workbook:
            return [table] if (table := self._text_table(score)) else []
        try:
            self._file.seek(0)
            grids = workbook_grids(
                self._file.read(), "The file", MAX_FEED_ROWS, hidden=bool(sheets), errors=True
            )
        except UserError as error:
            raise damaged("damaged_feed", str(error)) from None
        if lacking := [name for name in sheets if name not in grids]:
            message = Message(
                "There is no sheet {lacking!r}. Sheets: {grids}.",
                lacking=lacking[0],
                grids=", ".join(grids),
            )
            raise damaged("no_sheet", message)
        tables = (table_of(sheet_rows(name, grids[name]), score) for name in sheets or grids)
        return [table for table in tables if table]

    def items(self, each: str | None) -> Iterator[FeedRow]:
        """Of XML or JSON."""
        is_xml, is_lines = self.format == "xml", is_json_lines(self.head)
        with self._text() as text:
            if is_xml:
                yield from xml_rows(text, each or "item")
            else:
                yield from json_lines(text) if is_lines and not each else json_rows(text, each)

    def parts(self, rows: Iterable[FeedRow], table: Table | None = None) -> Iterator[FeedPart]:
        assert self.format
        batch: list[FeedRow] = []
        size, empty = 0, FeedPart(self.format, [], file=self.digest)
        empty = replace(empty, header=table.header, above=table.above) if table else empty
        for count, row in enumerate(rows, 1):
            if count > MAX_FEED_ROWS:
                raise damaged(
                    "too_large", Message("The feed has over {most:,} rows.", most=MAX_FEED_ROWS)
                )
            if (length := len(str(row.value))) > MAX_RECORD_BYTES:
                row = FeedRow(
                    row.place, "", Message("It is over {most} MB.", most=MAX_RECORD_BYTES >> 20)
                )
            batch.append(row)
            if len(batch) == PART_ROWS or (size := size + length) >= PART_BYTES:
                yield replace(empty, rows=batch)
                batch, size = [], 0
        if batch:
            yield replace(empty, rows=batch)

    @property
    def digest(self) -> str:
        return self._survey[0]

    @property
    def is_in_a_code_page(self) -> bool:
        """Whether its encoding is the one that is taken for a file that is not Unicode."""
        return self._survey[1] == self._code_page

    @cached_property
    def _survey(self) -> tuple[str, str]:
        """The file's hash and its encoding."""
        digest, size, head, unmarked = sha256(), 0, b"", None
        with _unpacking():
            self._file.seek(0)
            while chunk := self._file.read(MB):
                if (size := size + len(chunk)) > MAX_FEED_BYTES:
                    raise damaged(
                        "too_large",
                        Message("The feed is over {most:,} MB.", most=MAX_FEED_BYTES >> 20),
                    )
                digest.update(chunk)
                head = head or chunk
                if not (unmarked or chunk.isascii()):
                    unmarked = "utf-8" if _is_utf_8(chunk) else self._code_page
        declared = (
            html_body_declared_encoding(head[:200]) if head.lstrip()[:5] == b"<?xml" else None
        )
        declared = None if declared and declared.startswith("utf-16") else declared
        encoding = read_bom(head)[0] or self._encoding or declared or unmarked or "utf-8"
        return digest.hexdigest()[:16], codecs.lookup(encoding).name

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        encoding = self._survey[1]
        self._file.seek(0)
        bom = read_bom(self._file.read(4))[1]
        self._file.seek(len(bom or b""))
        text = io.TextIOWrapper(self._file, encoding, "replace", newline="")
        try:
            yield text
        finally:
            if not self._file.closed:
                text.detach()

    def _text_table(self, score: HeaderScore) -> Table | None:
        def rows(table: list[Table]) -> Iterator[FeedRow | None]:
            head = self.head
            with self._text() as text:
                lines = CsvLines(text, head)
                table += filter(None, [table_of(lines, score)])
                yield None
                yield from ended(table[0].rows, lines, len(table[0].header))
                self.open_line = lines.place if lines.ends_openly else None
                self.doubted_cell = lines.doubted_cell

        found: list[Table] = []
        next(body := rows(found))
        return found[0]._replace(rows=filter(None, body)) if found else None


def _is_utf_8(chunk: bytes) -> bool:
    """A stray byte, or a letter that the chunk's end has cut, costs no more than its row."""
    text = chunk.decode(errors="replace")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")


def _unpacked(file: IO[bytes]) -> tuple[IO[bytes], bool]:
    """The content of a gzip file or of an archive of one file, and whether it is a workbook."""
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    if start.startswith(_GZIP):
        return cast(IO[bytes], gzip.GzipFile(fileobj=file)), False
    if start != _ZIP:
        return file, start == _OLD_WORKBOOK
    archive = ZipFile(file)
    if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
        return file, True
    names = [n for n in archive.namelist() if not (n.endswith("/") or n.startswith("__MACOSX/"))]
    if len(names) != 1:
        raise damaged(
            "archive",
            Message("The archive holds {names} files, not one. Unpack it.", names=len(names)),
        )
    member = archive.open(names[0])
    return member, member.read(4) in (_ZIP, _OLD_WORKBOOK)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, BadZipFile, RuntimeError) as error:
        raise damaged(
            "cut_off", Message("The file is cut off or damaged: {error}.", error=error)
        ) from None
