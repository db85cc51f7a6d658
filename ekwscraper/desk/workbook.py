"""A list as a workbook: a row for every listed number, so that a forgotten register shows."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from ekwscraper.desk import findings, phrasing
from ekwscraper.desk.lists import Item, RegisterList
from ekwscraper.desk.phrasing import Line
from ekwscraper.desk.rows import Assessed, current_mortgages
from ekwscraper.desk.states import State
from ekwscraper.desk.sums import OLD_ZLOTY, counted, totals
from ekwscraper.desk.words import Words
from ekwscraper.export.files import Sheets, export_file, kind_of
from ekwscraper.reading.outcome import Fields
from ekwscraper.reading.values.dates import WARSAW
from ekwscraper.reading.view import Alarm, Headers, Row
from ekwscraper.store.rows import now


def export_list(path: Path, t: Words, listed: RegisterList, rows: dict[str, Assessed]) -> None:
    if kind_of(path) == ".jsonl":
        lines = (_as_json(item, rows[item.number]) for item in listed.items)
        export_file(path, lines, lambda line: {})
    else:
        export_file(path, [_sheets(t, listed, rows)], lambda sheets: sheets, _headers(t, listed))


def _as_json(item: Item, row: Assessed) -> Fields:
    return {
        "number": item.number,
        "state": row.state.name.lower(),
        "columns": item.cells,
        "changes": [line.text for line in findings.changes(Words(), row)] if row.since else None,
        "lender": row.position.verdict if row.position else None,
        "record": row.record,
    }


def _sheets(t: Words, listed: RegisterList, rows: dict[str, Assessed]) -> Sheets:
    once = {(number, mortgage["number"]) for number, mortgage in counted(current_mortgages(rows))}
    return {
        t("Registers"): [_listed(t, listed, item, rows[item.number]) for item in listed.items],
        t("Mortgages"): [
            _mortgage(t, listed, row, mortgage, (row.number, mortgage["number"]) in once)
            for row in rows.values()
            for mortgage in (row.record or {}).get("mortgages") or ()
        ],
        t("Totals"): list(_totals(t, listed, rows)),
    }


def _headers(t: Words, listed: RegisterList) -> Headers:
    money = t("Security, not debt"), t("Currency")
    mortgages = [t("Register"), t("State"), t("As of"), t("Mortgage"), t("Kind"), *money]
    mortgages += [t("In the totals"), *([t("The lender's")] if listed.lender else [])]
    mortgages += [t("Creditors"), t("Filed"), t("Priority clause"), t("Co-encumbered registers")]
    totals = [t("Mortgages"), *money, t("Covers"), t("Exported")]
    return {t("Mortgages"): mortgages, t("Totals"): totals}


def _heading(t: Words, row: Assessed) -> Row:
    state = t(row.state)
    return {
        t("Register"): row.number,
        t("State"): state if row.state is State.CURRENT else Alarm(state),
        t("As of"): _on_the_clock((row.record or {}).get("as_of")),
    }


def _listed(t: Words, listed: RegisterList, item: Item, row: Assessed) -> Row:
    heading, facts = _heading(t, row), _facts(t, listed, row)
    own: Row = {}
    taken = {name.casefold() for name in (*heading, *facts)}
    for column in listed.columns:
        name = column
        while name.casefold() in taken or name in own:
            name = t("{name} (list)", name=name)
        own[name] = item.value(column)
    return heading | own | facts


def _facts(t: Words, listed: RegisterList, row: Assessed) -> Row:
    record, verdict = row.record, findings.verdict(t, row)
    changes = " ".join(filter(None, (findings.compared(t, row), _text(findings.changes(t, row)))))
    lender: Row = {
        t("Lender's mortgage"): _marked(verdict.text, verdict.tone == "bad") if verdict else None,
        t("Order and reservations"): _text(findings.grounds(t, row)),
    }
    owners = record["owners"] if record else ()
    return {
        t("Caution"): _marked(" ".join(line.text for line in findings.cautions(t, row)), True),
        t("Changes since the last check"): _marked(changes, row.has_changed),
        t("Needs attention"): _marked(_text(findings.flags(t, row)), True),
        **(lender if listed.lender else {}),
        t("Verdict"): findings.encumbrances(t, row, record).text if record else None,
        t("Security, not debt"): "; ".join(phrasing.secured(t, record["mortgages"] or ()))
        if record
        else None,
        t("Owners"): "; ".join(dict.fromkeys(owner["name"] for owner in owners)),
    }


def _mortgage(t: Words, listed: RegisterList, row: Assessed, mortgage: Fields, counts: bool) -> Row:
    answers = {True: t("yes"), False: t("no"), None: t("cannot tell")}
    why_not = t("no: joint, counted once") if row.state is State.CURRENT else t("no: not current")
    currency = OLD_ZLOTY if mortgage["old_zloty"] else mortgage["currency"]
    return _heading(t, row) | {
        t("Mortgage"): mortgage["number"],
        t("Kind"): mortgage["kind"],
        t("Security, not debt"): mortgage["amount"] and Decimal(mortgage["amount"]),
        t("Currency"): _currency(t, currency),
        t("In the totals"): t("yes") if counts else why_not,
        **(
            {t("The lender's"): answers[listed.lender.is_creditor(mortgage)]}
            if listed.lender
            else {}
        ),
        t("Creditors"): "; ".join(map(phrasing.party, mortgage["creditors"])),
        t("Filed"): _on_the_clock(mortgage["filed_at"]),
        t("Priority clause"): mortgage["priority"],
        t("Co-encumbered registers"): "; ".join(mortgage["co_encumbered"]),
    }


def _totals(t: Words, listed: RegisterList, rows: dict[str, Assessed]) -> Iterator[Row]:
    current = sum(row.state is State.CURRENT for row in rows.values())
    covers = t("current registers: {current} of {all}", current=current, all=len(rows))
    for whose, mortgages in portfolio(t, listed, rows).items():
        for currency, total in totals(mortgages).items():
            yield {
                t("Mortgages"): whose,
                t("Security, not debt"): total if currency else None,
                t("Currency"): _currency(t, currency)
                if currency
                else phrasing.secured(t, mortgages)[-1],
                t("Covers"): _marked(covers, current < len(rows)),
                t("Exported"): _on_the_clock(now().isoformat(timespec="minutes")),
            }


def portfolio(t: Words, listed: RegisterList, rows: dict[str, Assessed]) -> dict[str, list[Fields]]:
    """The mortgages to add up, by whose they are."""
    entered, lender = current_mortgages(rows), listed.lender
    groups = {t("The lender's"): [e for e in entered if lender.is_creditor(e[1])]} if lender else {}
    groups[t("All creditors")] = entered
    return {whose: [mortgage for _, mortgage in counted(own)] for whose, own in groups.items()}


def _currency(t: Words, code: str | None) -> str | None:
    return t("złoty of before 1995?") if code == OLD_ZLOTY else code


def _text(lines: Iterable[Line]) -> str:
    return " | ".join(line.text for line in lines)


def _marked(text: str, is_alarming: bool) -> str:
    return Alarm(text) if text and is_alarming else text


def _on_the_clock(moment: str | None) -> datetime | None:
    """Excel knows no time zones."""
    return (
        datetime.fromisoformat(moment).astimezone(WARSAW).replace(tzinfo=None) if moment else None
    )
