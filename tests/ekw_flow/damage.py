"""Ways to damage the pages of one visit. Each takes the pages by role, and changes one of them."""

import re

from ekwscraper.sandbox.viewer import Fault
from ekwscraper.sandbox.viewer.faults import spoil

ROW, CELL, TABLE = (re.compile(rf"<{tag}\b.*?</{tag}>", re.S) for tag in ("tr", "td", "table"))
EMPTY = '<tr><td class="csBCDane" width="100%" colspan="100">BRAK WPISÓW</td></tr>'


def _edit(pattern, change, longest=1):
    """Changes one match of the pattern in the content, or a run of them."""

    def damage(rng, html, _others):
        start = max(html.find('id="contentDzialu"'), 0)
        found = list(re.compile(pattern).finditer(html, start))
        if not found:
            return html
        first = rng.randrange(len(found))
        a, b = found[first].start(), found[first : first + rng.randint(1, longest)][-1].end()
        return html[:a] + change(rng, html[a:b]) + html[b:]

    return damage


def _everywhere(*choices):
    return lambda rng, html, _others: re.sub(*rng.choice(choices), html)


def _gone(rng, part):
    return ""


def _hole(rng, html, _others):
    start = rng.randrange(len(html) + 1)
    return html[:start] + html[start + rng.choice((10, 100, 1000, 4000)) :]


def _fault(rng, html, _others):
    return spoil(html, rng.choice(list(Fault))).body


DAMAGES = {
    "cut off": lambda rng, html, _: html[: rng.randrange(len(html) + 1)],
    "head lost": lambda rng, html, _: html[rng.randrange(len(html) + 1) :],
    "hole": _hole,
    "fault": _fault,
    "another page": lambda rng, _, others: rng.choice(others),
    "two pages in one": lambda rng, html, others: rng.choice(others) + html,
    "mojibake": lambda rng, html, _: html.encode().decode(rng.choice(("cp1250", "l1")), "replace"),
    "rows lost": _edit(ROW, _gone, 12),
    "row twice": _edit(ROW, lambda _, row: row * 2),
    "rows reversed": _edit(ROW, lambda _, rows: "".join(ROW.findall(rows)[::-1]), 4),
    "cell lost": _edit(CELL, _gone, 2),
    "cell emptied": _edit(CELL, lambda rng, c: re.sub(r">.*</", rng.choice(("></", ">---</")), c)),
    "cell added": _edit(CELL, lambda _, cell: f'{cell}<td class="csDane" colspan="10">7</td>'),
    "tables lost": _edit(TABLE, _gone, 3),
    "table commented out": _edit(TABLE, lambda _, table: f"<!-- {table} -->"),
    "table left to a script": _edit(TABLE, lambda _, table: f"<template>{table}</template>"),
    "table as text": _edit(TABLE, lambda _, table: re.sub(r"<[^>]+>", " ", table)),
    "table outside": _edit(TABLE, lambda _, table: f"</div>{table}<div>"),
    "false emptiness": _edit(ROW, lambda _, row: row + EMPTY),
    "digit changed": _edit(r"(?<=[>\d])\d(?=\d*,\d\d<)", lambda _, d: str((int(d) + 1) % 10)),
    "label reworded": _edit(r"(?<=>)[\d. ]*[A-ZŁ][a-ząćęłńóśźż]+", lambda _, word: "Pozycja"),
    "span changed": _edit(r'(?<=span=")\d+', lambda rng, _: str(rng.randint(1, 100))),
    "class renamed": _edit(r'(?<=class=")\w+', lambda _, name: f"{name}2"),
    "redesign": _everywhere(
        (r'class="cs', 'class="new'),
        (r"tbOdpis", "register"),
        (r"contentDzialu", "content"),
        (r' (col|row)span="\d+"', ""),
        (r"</?b>", ""),
        (r"(</?)td", r"\1th"),
        (r"Lp\. ", "Poz. "),
        (r"Wzmianki", "Wnioski"),
        (r"Komentarz", "Uwagi"),
        (r"(\d),(\d\d)<", r"\1.\2<"),
        (r">Wpisu<(.*?)>Wykr\.<", r">Wykr.<\1>Wpisu<"),
    ),
}
