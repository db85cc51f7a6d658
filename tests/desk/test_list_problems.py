"""The desk knows the list reader's messages by their English, so a rewording must fail here."""

import io
from zipfile import ZipFile

import pytest

from ekwscraper.desk.problems import LIST_PROBLEMS, explain
from ekwscraper.errors import UserError
from ekwscraper.reading.lists import list_in
from ekwscraper.reading.sheets import Sheet, parse_sheets
from ekwscraper.sandbox.viewer import clean
from ekwscraper.sources.ekw.listing import REGISTER_NUMBERS


def packed(text):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("sheet.xml", text)
    return file.getvalue()


def test_every_known_message_is_one_that_the_reader_gives(monkeypatch):
    monkeypatch.setattr("ekwscraper.reading.lists.MAX_KEYS", 1)
    monkeypatch.setattr("ekwscraper.reading.sheets.MAX_LIST_BYTES", 1000)
    monkeypatch.setattr("ekwscraper.reading.sheets.MAX_WORKBOOK_BYTES", 100)
    one, two = (clean(seed, "flat").number for seed in (1, 2))
    mistyped = f"{one[:-1]}{(int(one[-1]) + 1) % 10}"
    rows = [["KW", "Umowa", "Kwota"], [one, "1", "5"], ["", "2", "5"], ["XX1X/1", "3", "5"]]
    used = set()

    def words(template, **values):
        used.add(template)
        return template.format(**values)

    for given in (
        [Sheet("a", [*enumerate(rows, 1)]), Sheet("b", [(1, [mistyped])])],
        *(b"nothing", f"{one}\n{two}".encode(), b"x" * 1001, b"%PDF", b'"1"x'),
        *(packed("x" * 101), packed('<c r="A9999999">'), b"PK\x03\x04"),
    ):
        with pytest.raises(UserError) as raised:
            sheets = parse_sheets(given, "list") if isinstance(given, bytes) else given
            list_in(sheets, "list", REGISTER_NUMBERS)
        explain(words, raised.value)
    assert used == set(LIST_PROBLEMS)
