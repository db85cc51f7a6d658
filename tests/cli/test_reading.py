import csv
import json
import subprocess
import sys

import openpyxl
import pytest

from tests import ledger

TEXTS = {"a": "=1+1", "b": "0009900417", "c": "[red]\x1b[2Jżółć", "d": "x" * 40_000}


@pytest.fixture
def filled(product, tmp_path):
    product.configure("selectors/ledger.yaml", ledger.LOOKUP)
    (tmp_path / "saved").mkdir()
    for key, value in TEXTS.items():
        (tmp_path / "saved" / key).write_text(json.dumps({"key": key, "value": value}))
    assert product.run("import", "ledger", tmp_path / "saved").code == 0
    return product


def test_source_text_stays_text_in_spreadsheets(filled, tmp_path):
    filled.run("export", "ledger", "-o", tmp_path / "out.xlsx")
    cells = [row[1] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(2)]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells[:2]] == ["=1+1", "0009900417"]
    assert cells[3].value.endswith("JSON Lines has all of it]")
    filled.run("export", "ledger", "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["value"] for row in rows[:3]] == ["'=1+1", TEXTS["b"], TEXTS["c"]]
    assert rows[0]["stale"] == "False"


def test_source_text_stays_text_in_the_terminal(filled):
    assert "[red]\ufffd[2Jżółć" in filled.run("show", "ledger", "c").out


def test_a_record_leads_to_its_raw_page(filled):
    page = filled.export("ledger")[0]["_meta"]["raw_pages"][0]
    assert json.loads(filled.run("raw", page[:8]).out) == {"key": "a", "value": "=1+1"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("export legder", "Did you mean ledger?"),
        ("export ledger -o out.pdf", "must end in"),
        ("export ledger -o no/such/folder.csv", "Cannot write"),
        ("show ledger z", "no published record z"),
        ("import ledger nowhere", "no file or folder nowhere"),
        ("import ledger . -a colour=red", "no argument 'colour'"),
        ("raw 0000000", "No raw page"),
        ("run 7", "no run 7"),
    ],
)
def test_a_mistake_gets_a_message(product, command, message):
    product.configure("selectors/ledger.yaml", ledger.LOOKUP)
    done = product.run(*command.split())
    assert (done.code, message in done.text) == (2, True), done


def test_reading_commands_do_not_import_scrapy(product):
    code = "import sys, ekwscraper.cli as c; c.build_app(); sys.exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
