"""What a draft makes of a feed's names and values."""

import json
from io import BytesIO

import pytest

from ekwscraper.authoring.drafting import draft
from ekwscraper.authoring.exploring import sort_saved
from ekwscraper.authoring.scaffold import definition_text
from ekwscraper.errors import UserError
from ekwscraper.reading.feeds.file import FeedFile
from ekwscraper.reading.limits import excess_markup
from ekwscraper.reading.source import Dossier
from ekwscraper.registry import load_source
from tests.catalogue.support import outcome, page, read
from tests.feeds import suppliers as forms


def first(supplier, text, **given):
    sample = supplier.draft(text.encode(), **given).page
    return load_source("feed").read(Dossier("", (sample,))).records[0].fields


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Indeks;Nazwa produktu;Cena netto;VAT;Cena brutto\nA1;Klucz;10,00;23%;12,30\n",
            {"sku": "A1", "price": "12.30", "price_tax": "gross", "net_price": "10.00"},
        ),
        (
            "Ceny netto w EUR\nSymbol;Towar;Stara cena;Cena;Stan\n007;Klucz;9,00;7,50;nowy\n",
            {"sku": "007", "price": "7.50", "price_tax": "net", "currency": "EUR"},
        ),
        (
            "Item code,Description,RRP,Regular price,Sale price,Qty\nA1,Key,£9,£8.00,£6.00,0\n",
            {"title": "Key", "price": "6.00", "currency": "GBP", "in_stock": False},
        ),
        (
            "Item,Description,Unit price (EUR)\n,,EUR\nA1,Key,8\nTotal,,8\n",
            {"sku": "A1", "title": "Key", "price": "8.00", "currency": "EUR"},
        ),
        (
            '[{"sku": "J", "name": "Jacket", "price": "€8", "variants": [{"sku": "J-S", '
            '"name": "S", "price": "€9"}]}]',
            {"sku": "J-S", "title": "Jacket", "price": "9.00"},
        ),
        (
            '[{"id": 1, "name": "Tools", "products": [{"sku": "A", "name": "Claw hammer", '
            '"price": "9 zł"}]}]',
            {"sku": "A", "title": "Claw hammer", "currency": "PLN"},
        ),
        (
            "id\ttitle\tprice\tsale_price\tavailability\nA1\tKey\t8.00 USD\t\tpreorder\n",
            {"sku": "A1", "price": "8.00", "currency": "USD", "in_stock": False},
        ),
        (
            "Kod;Nazwa;Cena;EAN\nA1;Klucz;na zapytanie;5,90123E+12\nA2;Młot;3,00;\n",
            {"sku": "A1", "price": None},
        ),
        (
            '[{"id": 1, "sku": "", "name": "Key", "priceCents": 250, "currency": "eur"},'
            ' {"id": 2, "sku": "B", "name": "Saw", "priceCents": 300, "currency": "eur"}]',
            {"id": "1", "sku": None, "price": "2.50", "currency": "EUR"},
        ),
        (
            "<offer><products>"
            + "".join(
                f"<product currency='PLN'><description><name>Koszula {n}</name></description>"
                f"<sizes><size code='{n}-S' name='S'><price gross='9.50'/></size>"
                f"<size code='{n}-M' name='M'><price gross='9.90'/></size></sizes></product>"
                for n in range(12)
            )
            + "</products></offer>",
            {"sku": "0-S", "title": "Koszula 0", "price": "9.50", "currency": "PLN"},
        ),
        (
            '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0">'
            "<entry><g:id>A1</g:id><g:title>A &amp;amp; B</g:title><g:price>8.00 USD</g:price>"
            "<g:sale_price>6.00 USD</g:sale_price></entry></feed>",
            {"sku": "A1", "title": "A & B", "price": "6.00"},
        ),
    ],
)
def test_fields_are_found_by_name(supplier, text, expected):
    assert expected.items() <= first(supplier, text).items()


@pytest.mark.parametrize(
    "text",
    [
        "<x><h><a>1</a><b>2</b></h><r k='W-1'><n>Key</n><v><a>9.99</a><b>7.5</b></v></r></x>",
        '{"x": {"r": [{"k": "W-1", "n": "Key", "v": {"a": 999, "b c": 750}}]}}',
        "A|B|C|D\nW-1|Key|9,99|7,5\n",
    ],
)
def test_fields_are_found_by_example(supplier, text):
    with pytest.raises(UserError, match="--example"):
        first(supplier, text, currency="EUR")
    examples = {"sku": "W-1", "title": "Key", "price": "7.50"}
    assert first(supplier, text, examples=examples, currency="EUR") == examples | {
        "currency": "EUR"
    }
    with pytest.raises(UserError, match="rows has price"):
        first(supplier, text, examples=examples | {"price": "1.23"}, currency="EUR")


def test_a_currency_is_never_made_up(supplier):
    with pytest.raises(UserError, match="--currency"):
        first(supplier, "SKU,Name,Price\nA1,ALL NEW key,1.00\n")


def test_woocommerce_gives_no_price_for_a_range_or_for_none(supplier):
    products = forms.woocommerce_products(forms.catalogue(3))
    products[0]["prices"]["price_range"] = {"min_amount": "99715", "max_amount": "120000"}
    products[1]["prices"]["price"] = "0"
    supplier.draft(content := json.dumps(products).encode())
    assert supplier.bring(content).verdict == "published"
    assert [record["price"] for record in supplier.records] == [None, None, "1011.35"]


def test_a_saved_page_of_an_api_is_not_the_whole_catalogue(supplier):
    supplier.draft(forms.shopify(forms.catalogue(30)), currency="PLN")
    assert not supplier.bring(forms.shopify(forms.catalogue(30))).complete


@pytest.mark.parametrize(
    ("query", "envelope", "expected"),
    [
        (
            "",
            {"count": 9, "next": "/api?page=2"},
            {"total": "::json(count)", "next": "::json(next)"},
        ),
        ("", {"links": {"next": "/api?p=2"}}, {"last": "::json(!(links.next))"}),
        ("", {"total": 9, "skip": 0, "limit": 3}, {"parameter": "skip", "step": 3}),
        ("", {"meta": {"nextCursor": "abc"}}, {"cursor": "cursor"}),
        ("?page=2&q=a", {}, {"start": ("/api?q=a",), "parameter": "page"}),
        ("", {"count": 3}, None),
    ],
)
def test_an_apis_paging_is_found(supplier, query, envelope, expected):
    body = json.dumps(envelope | {"results": forms.plain_rows(forms.catalogue(3))})
    supplier.draft(body.encode(), f"http://shop.test/api{query}")
    definition = load_source("feed").definition
    assert (definition.feed is None) == bool(expected)
    assert not expected or expected.items() <= definition.listing.model_dump().items()


def test_a_page_that_scripts_draw_is_read_from_its_json():
    def drafted(**product):
        product |= {"sku": "K1", "name": "Kettle", "currency": "GBP", "related": [{"price": 1.5}]}
        state = json.dumps({"props": {"pageProps": {"product": product}}})
        script = f'<script id="__NEXT_DATA__" type="application/json">{state}</script>'
        saved = page(f'<html><body><div id="__next"></div>{script}</body></html>')
        text = definition_text(draft(sort_saved([saved]), {}, {}).made)
        return outcome(read(text, saved.body))

    assert drafted(price=24.5) == {
        "sku": "K1",
        "title": "Kettle",
        "price": "24.50",
        "currency": "GBP",
    }
    sizes = [{"sku": "K1-L", "price": 29.5}]
    assert drafted(price=24.5, variants=sizes).items() >= {"sku": "K1-L", "price": "29.50"}.items()
    for doubtful in {"price": 2450}, {"price": 24.5, "memberPrice": 20.5}:
        with pytest.raises(UserError):
            drafted(**doubtful)


def test_descriptions_in_json_are_not_taken_for_open_elements():
    assert excess_markup(json.dumps([{"text": "<div>x</div>"}] * 3000).replace("/", "\\/")) is None


@pytest.mark.parametrize(
    ("encoding", "locale", "title"),
    [("cp1250", None, "Łożysko"), ("cp1250", "cs_CZ", "Klíč řadový"), ("cp1252", "fr_FR", "Crème")],
)
def test_an_unmarked_code_page_is_that_of_the_locale(encoding, locale, title):
    assert FeedFile(BytesIO(title.encode(encoding)), None, locale).head == title


def test_words_in_an_assumed_encoding_are_shown_to_be_checked(supplier):
    content = "sku;name;price\nA1;Crème;1,50\n".encode("cp1252")
    assert "Check the spelling of Crčme" in " ".join(
        supplier.draft(content, currency="EUR").made.notes
    )
