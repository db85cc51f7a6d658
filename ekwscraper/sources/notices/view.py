"""A notice as a buyer reads it."""

from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal

from ekwscraper.reading.outcome import Fields
from ekwscraper.reading.view import Block, Headers, Row, View
from ekwscraper.sources.ekw.phrases import joined
from ekwscraper.sources.ekw.wording import money_text

_LABELS = {
    "auction_date": "Date",
    "starting_price": "Starting price",
    "valuation": "Valuation",
    "deposit": "Deposit",
    "area_m2": "Usable area",
    "plot_area_m2": "Plot",
}
_COLUMNS = {
    "lots": "id lot kind state case_number register_numbers invalid_register_numbers "
    "starting_price valuation deposit area_m2 plot_area_m2 currency vat auction_date withheld url",
    "evidence": "id lot of label passage confidence witnesses",
}
_KINDS = {"bailiff_auction": "bailiff's auction", "tender": "tender"}
_STATES = {"listed": "seen only in a listing", "cancelled": "CANCELLED", "result": "its result"}


class NoticeView(View):
    def summary(self, record: Fields, now: datetime) -> dict[str, str]:
        def of_lots(field: str) -> str:
            return joined(
                *dict.fromkeys(_text(lot, field, now) for lot in record["lots"]), separator="; "
            )

        return {
            "Notice": record["id"],
            "Kind": _kind(record),
            "Date": of_lots("auction_date"),
            "Starting price": of_lots("starting_price"),
            "Registers": joined(*_registers(record)),
        }

    def blocks(self, record: Fields, now: datetime) -> list[Block]:
        heading = [
            ("Kind", _kind(record)),
            ("Case", record["case_number"]),
            ("Address", record["url"]),
            ("Registers", joined(*_registers(record))),
        ]
        lots = (
            Block(f"Lot {n}", list(_lines(lot, now))) for n, lot in enumerate(record["lots"], 1)
        )
        return [Block("", [line for line in heading if line[1]]), *lots]

    def headers(self) -> Headers:
        return {sheet: names.split() for sheet, names in _COLUMNS.items()}

    def sheets(self, record: Fields, now: datetime) -> dict[str, list[Row]]:
        lots: list[Row] = []
        evidence: list[Row] = []
        for number, lot in enumerate(record["lots"], 1):
            key = {"id": record["id"], "lot": number}
            lots.append(
                key
                | {name: record[name] for name in ("kind", "state", "case_number")}
                | {
                    name: joined(*lot[name])
                    for name in ("register_numbers", "invalid_register_numbers")
                }
                | {name: lot[name] and Decimal(lot[name]) for name in list(_LABELS)[1:]}
                | {name: lot[name] for name in ("currency", "vat", "auction_date")}
                | {"withheld": joined(*lot["withheld"]), "url": record["url"]}
            )
            evidence += (
                key
                | {"of": name}
                | found
                | {
                    "confidence": Decimal(str(found["confidence"])),
                    "witnesses": joined(*found["witnesses"]),
                }
                for name, found in lot["evidence"].items()
            )
        return {"lots": lots, "evidence": evidence}


def _kind(record: Fields) -> str:
    several = f"{len(record['lots'])} lots" if len(record["lots"]) > 1 else None
    return joined(_KINDS[record["kind"]], several, _STATES.get(record["state"]))


def _registers(cited: Fields) -> list[str]:
    return [
        *cited["register_numbers"],
        *(f"{n} (INVALID)" for n in cited["invalid_register_numbers"]),
    ]


def _lines(lot: Fields, now: datetime) -> Iterator[tuple[str, str]]:
    shown = [("Register", text.split()[0], text) for text in _registers(lot)]
    shown += [(label, field, _text(lot, field, now)) for field, label in _LABELS.items()]
    for label, name, text in shown:
        if found := lot["evidence"].get(name):
            grounds = joined(f"confidence {found['confidence']:.2f}", *found["witnesses"])
            yield label, f"{text} ({grounds})\n  “{found['passage']}”"
        elif text:
            yield label, text


def _text(lot: Fields, field: str, now: datetime) -> str:
    if (value := lot[field]) is None:
        return "withheld" if field in lot["withheld"] else ""
    if field == "auction_date":
        return f"{value}{' (past)' if date.fromisoformat(value) < now.date() else ''}"
    if field.endswith("_m2"):
        return f"{value} m²"
    basis = lot["vat"] if field == "starting_price" else None
    return joined(money_text(value, lot["currency"]), basis, separator=" ")
