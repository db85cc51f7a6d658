"""Tables of tenders as labelled text, a lot for each row that has a price of its own."""

import re
from itertools import count

from selectolax.lexbor import LexborNode

from ekwscraper.reading.limits import MAX_TABLE_CELLS
from ekwscraper.reading.prose import html_text
from ekwscraper.reading.refusals import changed
from ekwscraper.sources.notices.amounts import PRICE, find_amounts

_PRICE_HEADER = re.compile(
    r"cena\b(?:.{0,30}(?:wywoła|wyjściow)|\s+(?:nieruchomości|lokalu|działki))", re.I | re.S
)
_WIDEST_SPAN = 50


def table_lots(table: LexborNode) -> list[str]:
    """Empty for a table that lists no lots, such as one of labels and values."""
    grid = _grid(table)
    texts = {cell.mem_id: html_text(cell) for row in grid for cell in row}
    for place, row in enumerate(grid[:3]):
        heads = [" ".join(texts[cell.mem_id].split()) for cell in row]
        columns = [n for n, head in enumerate(heads) if _PRICE_HEADER.search(head)]
        columns.sort(key=lambda n: "wywoła" not in heads[n].lower())
        if columns and len(set(heads)) > 1 and not any(re.search(r"\d{3}", head) for head in heads):
            return _under_header(grid[place + 1 :], row, heads, columns[0], texts)
    rows = ["\n".join(dict.fromkeys(texts[cell.mem_id] for cell in row)) for row in grid]
    priced = [row for row in rows if any(price.value for price in find_amounts(row)[PRICE])]
    # Rows that label their own cells, as a bulletin's list of tenders does.
    return priced if len(priced) > 1 and all(len(row) > 3 for row in grid) else []


def _under_header(
    rows: list[list[LexborNode]],
    header: list[LexborNode],
    heads: list[str],
    price: int,
    texts: dict[int, str],
) -> list[str]:
    lots: dict[int, dict[int, str]] = {}
    for row in rows:
        cells = [texts[cell.mem_id] for cell in row]
        if len(set(cells)) == 1 or re.match("razem|łącznie|ogółem", "".join(cells), re.I):
            continue
        if len(row) != len(header):
            return []  # Its cells cannot be matched with the headers.
        if {cell.mem_id for cell in row} & {cell.mem_id for cell in header}:
            heads = [h if h == c else f"{h} {c}" for h, c in zip(heads, cells, strict=True)]
        elif re.search(r"\d[\s.]?\d\d", cells[price]):
            # Rows that share one price cell are parcels of one lot.
            lines = lots.setdefault(row[price].mem_id, {})
            for cell, head, text in zip(row, heads, cells, strict=True):
                lines.setdefault(cell.mem_id, f"{head[:1].upper()}{head[1:]}: {text.rstrip('.')}.")
    return ["\n".join(lines.values()) for lines in lots.values()]


def _grid(table: LexborNode) -> list[list[LexborNode]]:
    """A cell that spans rows or columns stands in each of them."""
    rows = table.css("tr")
    places: list[dict[int, LexborNode]] = [{} for _ in rows]
    size = 0
    for top, row in enumerate(rows):
        left = 0
        for cell in row.css("td, th"):
            left = next(n for n in count(left) if n not in places[top])
            width = _span(cell, "colspan")
            for covered in places[top : top + _span(cell, "rowspan")]:
                covered |= dict.fromkeys(range(left, left + width), cell)
                size += width
            if size > MAX_TABLE_CELLS:
                message = f"A table spans over {MAX_TABLE_CELLS:,} cells, so it lists no lots."
                raise changed("file_too_large", message)
    return [[row[column] for column in sorted(row)] for row in places if row]


def _span(cell: LexborNode, name: str) -> int:
    stated = (cell.attributes.get(name) or "").strip()
    return min(max(int(stated[:9]), 1), _WIDEST_SPAN) if stated.isdecimal() else 1
