"""The rows of a price list, in CSV or a workbook, among the titles and totals that people add."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time
from itertools import chain, islice, pairwise, zip_longest
from typing import IO, NamedTuple

from python_calamine import CellError

from ekwscraper.messages import Message
from ekwscraper.reading.feeds.formats import header_key
from ekwscraper.reading.feeds.names import prices, tax_of
from ekwscraper.reading.feeds.part import FeedRow
from ekwscraper.reading.limits import MAX_RECORD_BYTES
from ekwscraper.reading.refusals import damaged
from ekwscraper.reading.sheets import separator_of

HeaderScore = Callable[[set[str]], int]
"""How many of these `header_key`s are headers that the caller looks for."""

_HEAD_ROWS = 50
_TELLING_ROWS, _MOST_WORDINGS, _SHORTEST_CODE = 8, 20, 8
_TOTAL = re.compile(r"(?:grand |sub)?total|sum[am]?e?|razem|łącznie|ogółem|gesamt")
_SECTION = re.compile(r"[IVX]{1,5}\.? \D+")
_CODE = re.compile(r"\S*\d\S*")
_AMOUNT = re.compile(r"\W?[\d\s.,]+\D{0,4}")
_UNIT = re.compile(r"\D{0,5}|[(\[].*[)\]]")
_CENTS = re.compile(r"\d[.,]\d\d\D*$")


class Table(NamedTuple):
    header: list[str]
    score: int
    rows: Iterator[FeedRow]
    above: list[str]
    """The lines over the header, and the prices' units under it."""


class CsvLines:
    """A text file's rows, and whether its last line has an end."""

    def __init__(self, file: IO[str], head: str) -> None:
        stated = re.match(r"sep=(.)\r?\n", head)
        self._separator = (
            stated[1] if stated else separator_of(head[: head.rfind("\n") + 1] or head)
        )
        self._file = file
        self.ends_openly = self.ends_in_a_quote = False
        self.doubted_cell: str | None = None
        """The file's last cell, if it might be cut short and nothing shows whether it is."""
        self.place = ""

    def __iter__(self) -> Iterator[FeedRow]:
        csv.field_size_limit(MAX_RECORD_BYTES)
        pending: list[str] = []
        taken: list[str] = []
        number = 1
        while True:
            lines = self._lines(pending, taken)
            rows = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
            try:
                for cells in rows:
                    self.place = f"line {number}"
                    yield FeedRow(self.place, [_bare(cell) for cell in cells])
                    number += len(taken)
                    taken.clear()
                return
            except csv.Error:
                # A stray quotation mark has swallowed the lines after its own. Read those again.
                first, *swallowed = taken
                if self.ends_openly and not swallowed and not pending:
                    message = Message(
                        "The feed is cut off in line {number:,}, inside quotation marks.",
                        number=number,
                    )
                    raise damaged("cut_off", message) from None
                cells = [_bare(cell) for cell in first.split(self._separator)]
                yield FeedRow(f"line {number}", cells, Message("Its quotation marks do not match."))
                pending += reversed(swallowed)
                number += 1
                taken.clear()

    def _lines(self, pending: list[str], taken: list[str]) -> Iterator[str]:
        while line := pending.pop() if pending else self._file.readline(MAX_RECORD_BYTES):
            self.ends_openly = not line.endswith(("\n", "\r"))
            self.ends_in_a_quote = line.endswith('"')
            taken.append(line)
            yield line


def sheet_rows(name: str, grid: Iterable[Sequence[object]]) -> Iterator[FeedRow]:
    for number, cells in enumerate(grid, 1):
        yield FeedRow(f"row {number} of {name.replace(',', '')}", [_typed(c) for c in cells])


def table_of(lines: Iterable[FeedRow], score: HeaderScore) -> Table | None:
    """The header is the first row with the most known names or, without any, the most cells."""
    rows = (row for row in lines if any(cell != "" for cell in row.value))
    if not (head := list(islice(rows, _HEAD_ROWS))):
        return None

    def rank(row: FeedRow) -> tuple[int, bool, int]:
        known, filled = score({*map(header_key, row.value)}), len(_filled(row))
        return known, filled > 1, 0 if known else filled

    top = max(head, key=rank)
    at = head.index(top)
    header, body = [str(cell) for cell in top.value], head[at + 1 :]
    above, tiers = [" ".join(map(str, _filled(row))) for row in head[:at]], []
    if body and all(str(cell).isalpha() and tax_of(str(cell)) for cell in _filled(body[0])):
        tiers = [top.value, body[0].value]
        header = _merged(header, body.pop(0))
    if body and _is_of_units(body[0]):
        below = body.pop(0)
        cells = zip(header, below.value, strict=False)
        units = {str(unit) for name, unit in cells if unit and prices([name])}
        # Where the prices' units differ, each must stay with its own column.
        if len(units) > 1:
            header = _merged(header, below)
        else:
            above += units
    widths = Counter(len(row.value) for row in body if len(row.value) >= len(header))
    width = min(widths, key=lambda n: (-widths[n], n), default=len(header))
    rest = (row for row in chain(body, rows) if row.value not in tiers)
    return Table(header, rank(top)[0], _records(rest, header, width), above)


def _merged(header: list[str], below: FeedRow) -> list[str]:
    """One cell "Price" may span the two cells "net" and "gross" below it."""
    merged, upper = [], ""
    for own, lower in zip_longest(header, below.value, fillvalue=""):
        upper = own or upper
        merged.append(f"{upper} {lower}" if lower else own)
    return merged


class LastColumn:
    """What a table's last cells have in common, which a cell that is cut short has lost."""

    def __init__(self) -> None:
        self._count = 0
        self._shared: set[object] = set()
        self._words: set[str] = set()

    def add(self, cell: str) -> None:
        self._shared = self._shared & _traits(cell) if self._count else _traits(cell)
        self._count += 1
        if len(self._words) <= _MOST_WORDINGS:
            self._words.add(cell)

    def is_whole(self, cell: str) -> bool | None:
        """None if the cells above do not tell, as with counts, where 12 may have been 120."""
        shared = self._shared & {"cents"} if self._count < _TELLING_ROWS else self._shared
        if self._count > 1 and not shared <= _traits(cell):
            return False
        longer = [word for word in self._words if word.startswith(cell) and word != cell]
        if len(self._words) <= _MOST_WORDINGS and not re.search(r"\d", cell):
            if cell in self._words and not longer:
                return True
            if longer and cell and cell not in self._words:
                return False
        return True if self._count > 1 and shared - {"filled"} else None


def _traits(cell: str) -> set[object]:
    """A code or a date has its length, and a price its cents or its sign."""
    ending = re.search(r"\d(\D{1,5})$|(\.[a-z]{3,4})$", cell)
    traits = (
        cell and "filled",
        _CENTS.search(cell) and "cents",
        len(cell) >= _SHORTEST_CODE and _CODE.fullmatch(cell) and len(cell),
        ending and ("ends in", ending[1] or ending[2]),
    )
    return {trait for trait in traits if trait}


def ended(rows: Iterator[FeedRow], lines: CsvLines, width: int) -> Iterator[FeedRow]:
    """Raises Refusal if a last line without an end lacks what every row before it has."""
    shortest, column = width, LastColumn()
    for row, following in pairwise(chain(rows, [None])):
        assert row
        if following is None and lines.ends_openly and row.place == lines.place:
            is_whole = len(row.value) >= shortest and (
                lines.ends_in_a_quote or column.is_whole(row.value[-1])
            )
            if is_whole is False:
                message = Message(
                    "It is cut off in {place}. If it is whole, add a line break at its end.",
                    place=row.place,
                )
                raise damaged("cut_off", message)
            lines.doubted_cell = None if is_whole else row.value[-1]
        shortest = shortest if row.flaw else min(shortest, len(row.value))
        column.add(row.value[-1])
        yield row


def _records(rows: Iterator[FeedRow], header: list[str], width: int) -> Iterator[FeedRow]:
    """`width` is the number of cells that most rows have."""
    names, is_second_half = [*map(header_key, header)], False
    for row, following in pairwise(chain(rows, [None])):
        assert row
        if _is_furniture(row, names):
            continue
        size, flaw = len(row.value), row.flaw
        is_first_half = bool(following and 1 < size < width == size + len(following.value) - 1)
        if size > width or any(row.value[len(header) :]):
            flaw = flaw or Message(
                "It has {size} cells under {header} headers.", size=size, header=len(header)
            )
        elif is_first_half or is_second_half:
            flaw = flaw or Message("A line break has split the row in two.")
        is_second_half = is_first_half
        yield row._replace(flaw=flaw) if flaw else row


def _is_furniture(row: FeedRow, names: list[str]) -> bool:
    """A section's heading, a note, a total, or the header again."""
    first, *rest = _filled(row)
    label = header_key(first)
    if not rest:
        return len(names) - names.count("") > 2 and not _CODE.fullmatch(label)
    if len(rest) == 1 and _SECTION.fullmatch(f"{first} {rest[0]}") and str(rest[0]).isupper():
        return len(names) - names.count("") > 2
    if _TOTAL.fullmatch(label):
        return len(rest) + 1 < len(names) and all(_AMOUNT.fullmatch(str(cell)) for cell in rest)
    return label in names and [*map(header_key, row.value)] == names


def _is_of_units(row: FeedRow) -> bool:
    """A product without a price may have short cells too, but starts with its code."""
    cells = [str(cell) for cell in row.value]
    has_no_code = not cells[0][:1].isalnum() or any(c.startswith(("[", "(")) for c in cells)
    return has_no_code and all(map(_UNIT.fullmatch, cells)) and "" in cells


def _filled(row: FeedRow) -> list[object]:
    return [cell for cell in row.value if cell != ""]


def _bare(cell: str) -> str:
    # ="007" is how exports keep Excel from dropping the zeros.
    cell = cell.strip()
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _typed(cell: object) -> object:
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, date):
        return cell.isoformat()
    return cell if isinstance(cell, int | float) else str(cell).strip()
