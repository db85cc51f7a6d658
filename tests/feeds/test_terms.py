"""What a list says of its prices outside the price's cell, on the first day and on the second."""

from io import BytesIO

import openpyxl
import pytest

from ekwscraper.errors import UserError
from ekwscraper.recovery.repairing import diagnose
from ekwscraper.registry import load_source

PLAIN = "Kod;Nazwa;Cena netto"


def price_list(header=PLAIN, more="", title=""):
    rows = "".join(f"A-{n};Klucz {n};{n},50{more.format(n)}\n" for n in range(10, 30))
    return f"{title}\n{header}\n{rows}".encode()


def published(supplier, content):
    supplier.draft(content)
    assert supplier.bring(content).verdict == "published"
    return supplier.records[0]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (price_list(title="Kurs EUR 4,30. Ceny w PLN"), {"currency": "PLN"}),
        (price_list(title="Dostawa gratis od 100 €"), {"currency": "PLN"}),
        (price_list(title="EUR-POL, konto EUR: PL61"), {"currency": "PLN"}),
        (price_list(title="Cennik 01.01.2027;EUR"), {"currency": "EUR"}),
        (price_list("Kod;Nazwa;Cena EUR 2027"), {"currency": "EUR"}),
        (price_list(f"{PLAIN};Kaucja\n;;;[EUR]", ";1"), {"currency": "PLN"}),
        (price_list(f"{PLAIN};Promocja netto %", ";5"), {"price": "10.50"}),
        (price_list(f"{PLAIN};Promocja netto;Promocja do", ";9,{};0000-00-00"), {"price": "9.10"}),
        (price_list("Kod;Nazwa;Cena brutto;Cena po rabacie netto", ";7,{}"), {"price_tax": "net"}),
        (price_list(f"{PLAIN};Stan", ";-1"), {"in_stock": None}),
        (price_list(f"{PLAIN};Cena brutto\n;;[EUR];[PLN]", ";5{},00"), {"currency": "PLN"}),
        (price_list(f"{PLAIN}\n;;[EUR]"), {"currency": "EUR"}),
        (price_list(f"{PLAIN} za 100 szt."), {"price_unit": "100 szt."}),
        (price_list(f"{PLAIN} opak.;Cena netto szt.", ";0,{}"), {"price": "0.10"}),
        (price_list("Kod;Nazwa;Cena;\n;;netto;brutto", ";{},90"), {"net_price": "10.50"}),
        (price_list(f"{PLAIN};Promocja netto", ";9,{}"), {"price": "9.10"}),
        (price_list(f"{PLAIN};Promocja netto;Promocja do", ";9,00;31.01.2020"), {"price": "10.50"}),
        (price_list(f"{PLAIN};Promocja netto;Promocja od", ";9,00;2999-01-01"), {"price": "10.50"}),
        (price_list(f"{PLAIN};Stan\nA;Klej;;brak", ";1"), {"sku": "A", "price": None}),
        (price_list(f"{PLAIN}\nII;KLUCZE;"), {"sku": "A-10"}),
    ],
)
def test_the_first_list_is_read_on_its_own_terms(supplier, content, expected):
    assert expected.items() <= published(supplier, content).items()
    assert all(record["sku"] != "II" for record in supplier.records)


@pytest.mark.parametrize(
    "title", ["Ceny ważne od 01/2027", "Ceny z VAT-em\nDostawa od 500 zł netto", "Terms: net 30"]
)
def test_small_print_gives_no_unit_and_no_net_price(supplier, title):
    record = published(supplier, price_list("Kod;Nazwa;Cena", title=title))
    assert "price_unit" not in record and record.get("price_tax") != "net"


def test_a_purchase_price_is_not_the_net_twin_of_a_retail_price(supplier):
    content = price_list("Kod;Nazwa;Cena zakupu netto;Cena detaliczna brutto", ";9{},00")
    assert "net_price" not in published(supplier, content)


def test_three_decimals_are_not_taken_for_thousands(supplier):
    content = b"SKU;Name;Price PLN\nA1;Rivet;1,125\nA2;Nut;2,250\n"
    with pytest.raises(UserError, match="--locale"):
        supplier.draft(content)
    supplier.draft(content := content + b"A3;Pin;0,035\nA4;Tack;0,014\n")
    supplier.bring(content)
    assert supplier.records == []


@pytest.mark.parametrize(
    ("content", "check"),
    [
        (price_list(f"{PLAIN};Cena promocyjna netto", ";9,00"), "unread_sale"),
        (price_list(f"{PLAIN};Waluta", ";EUR"), "currency"),
        (price_list(title="Ceny w EUR"), "currency"),
        (price_list(title="Ceny za 100 szt."), "price_label"),
        (price_list(f"{PLAIN};Cena promocyjna;Waluta", ";;zł", "Ceny netto, 2027"), None),
    ],
)
def test_new_terms_stop_the_next_list(supplier, content, check):
    published(supplier, price_list())
    supplier.bring(content)
    checks = {violation.check for one in supplier.waiting.values() for violation in one.violations}
    assert checks == ({check} if check else set())
    assert all(record["_meta"]["stale"] == bool(check) for record in supplier.records)


def test_a_sheet_with_other_headers_keeps_its_products(supplier):
    def workbook(header):
        book = openpyxl.Workbook()
        for sheet, names, start in (book.active, PLAIN, 10), (book.create_sheet(), header, 40):
            sheet.append(names.split(";"))
            for n in range(start, 42 if start == 40 else 40):
                sheet.append([f"A-{n}", f"Klucz {n}", n + 0.5])
        book.save(content := BytesIO())
        return content.getvalue()

    published(supplier, workbook(PLAIN))
    assert supplier.bring(workbook("Symbol;Nazwa;Cena PLN")).verdict.exit_code == 3
    assert [r["sku"] for r in supplier.records if r["_meta"]["stale"]] == ["A-40", "A-41"]


@pytest.mark.parametrize("name", ["Stara cena netto", "Cena brutto", "Cena netto EUR"])
def test_repair_takes_no_other_price_for_the_renamed_one(supplier, name):
    published(supplier, price_list())
    supplier.bring(price_list(f"Kod;Nazwa;{name}"))
    found = diagnose(supplier.store, load_source("feed"))
    assert not found.repair and name in found.obstacle


def test_repair_mends_one_column_and_names_the_other(supplier):
    published(supplier, price_list())
    supplier.bring(price_list("Kod;Nazwa towaru;Cena hurtowa").replace(b",50", b",90"))
    repair = diagnose(supplier.store, load_source("feed")).repair
    assert "column: Nazwa towaru" in repair.text and repair.left[0].startswith("price:")
