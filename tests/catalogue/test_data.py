"""JSON and XML pages, JSON inside HTML, variants, and keys from the address."""

import json
from dataclasses import replace

import pytest

from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue.coverage import Walk
from ekwscraper.reading.source import Dossier
from tests.catalogue.support import outcome, page, read, source

HEAD = "key: id\nlocale: pl_PL\ncurrency: PLN\n"


def value(spec, **data):
    definition = HEAD + f"page: {{fields: {{id: {{json: id}}, v: {spec}}}}}"
    found = outcome(read(definition, json.dumps({"id": 7, "note": "x" * 200, **data})))
    return found if isinstance(found, str) else found["v"]


PRICE = "{json: p, type: money%s}"
SALE = PRICE % ", sale: s, sale_dates: d"


@pytest.mark.parametrize(
    ("spec", "data", "expected"),
    [
        (PRICE % "", {"p": 19.9}, "19.90"),
        (PRICE % "", {"p": 0.1 + 0.2}, "0.30"),
        (PRICE % "", {"p": "1 299,50 zł"}, "1299.50"),
        (PRICE % "", {"p": "1,299.50 PLN"}, "1299.50"),
        (PRICE % "", {"p": "1.299"}, "number_format locale"),
        (PRICE % "", {"p": "1,299"}, "number_format locale"),
        (PRICE % "", {"p": "12.00 EUR"}, "currency locale"),
        (PRICE % ", locale: de_DE", {"p": "1.299"}, "1299.00"),
        (PRICE % ", locale: de_DE", {"p": 1.299}, "number_format locale"),
        (PRICE % "", {"p": {"net": 1}}, "not_a_value layout_changed"),
        (PRICE % "", {"p": [1, 2]}, "count layout_changed"),
        (PRICE % "", {"p": None}, "missing layout_changed"),
        (PRICE % ", optional: true", {"p": ""}, None),
        (PRICE % ", round: true", {"p": 12.285}, "12.29"),
        (PRICE % ", round: true", {"p": 0.035}, "rounding implausible_values"),
        ("{json: p, type: decimal}", {"p": 0.035}, "0.035"),
        (PRICE % "", {"p": 20, "salePrice": 15}, "unread_sale layout_changed"),
        (PRICE % "", {"p": 20, "salePrice": 20, "currency": "pln"}, "20.00"),
        (PRICE % ", minor_units: u", {"p": "129900", "u": 2}, "1299.00"),
        (PRICE % ", minor_units: u", {"p": "1299", "u": 0}, "1299.00"),
        (PRICE % ", minor_units: u", {"p": "1299"}, "missing layout_changed"),
        (PRICE % ", minor_units: 2", {"p": "12.99"}, "minor_units implausible_values"),
        (PRICE % ", currency_in: c", {"p": 5, "c": "zł"}, "5.00"),
        (PRICE % ", currency_in: c", {"p": 5, "c": "EUR"}, "currency locale"),
        (SALE, {"p": 20, "s": "15.00 PLN"}, "15.00"),
        (SALE, {"p": 20, "s": 25}, "sale_price implausible_values"),
        ("{json: t}", {"t": "A &amp; B &c"}, "A & B &c"),
        ("{json: t}", {"t": "5901234123457.0"}, "5901234123457"),
        ("{json: t}", {"t": "#DIV/0!"}, "placeholder implausible_values"),
        (SALE, {"p": 20, "s": "0.00 PLN"}, "20.00"),
        (SALE, {"p": 20, "s": 15, "d": "2001-01-01T00:00-0800/2999-01-01T00:00Z"}, "15.00"),
        (SALE, {"p": 20, "s": 15, "d": "2001-01-01/2001-01-31"}, "20.00"),
        (SALE, {"p": 20, "s": 15, "d": "soon"}, "sale_dates implausible_values"),
        ("{json: b, type: boolean}", {"b": False}, False),
        ("{json: b, type: boolean}", {"b": "out_of_stock"}, False),
        ("{json: b, type: boolean}", {"b": ">10"}, True),
        ("{json: b, type: boolean}", {"b": 0}, False),
        ("{json: b, type: boolean}", {"b": "ask us"}, "vocabulary implausible_values"),
        ("{json: t, many: true}", {"t": ["a", "", "b"]}, ["a", "b"]),
        ("{json: t}", {"t": "5,90123E+12"}, "shortened_code implausible_values"),
        ("{each: '::json(t)', fields: {n: {json: n}}}", {"t": [{"n": 1}]}, [{"n": "1"}]),
        ("{json: p, type: integer, same_as: 'page ::json(q)'}", {"p": 1, "q": 1}, 1),
    ],
)
def test_a_value_of_json(spec, data, expected):
    assert value(spec, **data) == expected


def test_xml_is_not_parsed_as_html():
    definition = HEAD + (
        "page:\n  each: item\n  fields:\n    id: {css: 'g\\:id'}\n    title: title\n"
        "    gtin: {css: gtin, optional: true}\n    price: {xpath: '//g:price', type: money}"
    )
    item = "<item><g:id>%s</g:id><title><![CDATA[A & <b>]]></title><gtin/><brand>N</brand>"
    items = "".join(f"{item % n}<g:price>{n}.50 PLN</g:price></item>" for n in (1, 2))
    xml = f'<?xml version="1.0"?><rss xmlns="urn:a" xmlns:g="urn:g"><c>{items}</c></rss>'
    assert [record.fields for record in read(definition, xml).records] == [
        {"id": str(n), "title": "A & <b>", "gtin": None, "price": f"{n}.50", "currency": "PLN"}
        for n in (1, 2)
    ]
    assert outcome(read(definition, xml[:-20])) == "cut_off incomplete_page"


NEXT = HEAD + (
    "page:\n  within: script#state::json(props.product)\n"
    "  fields: {id: {json: sku}, price: {json: cents, type: money, minor_units: 2}}"
)


@pytest.mark.parametrize("script", ["%s", 'window["state"] = %s;', "start(%s)"])
def test_json_in_a_page_is_compared_with_what_the_page_shows(script):
    state = script % json.dumps({"props": {"product": {"sku": "A", "cents": 1800}}})
    html = f"<h1>Lamp</h1><p>%s</p><script id=state>{state}</script>"
    assert outcome(read(NEXT, html % "18,00 zł"))["price"] == "18.00"
    former = html % "<del>18,00 zł</del> 15,00 zł"
    assert outcome(read(NEXT, former)) == "markup_mismatch implausible_values"


def test_a_key_from_the_address():
    reader = source("key: id\npage: {fields: {id: {url: '/p/(\\d+)'}, name: h1}}")
    html = f"<h1>Lamp</h1><p>{'Words. ' * 30}</p>"
    for path, expected in (
        ("/p/41?x=1", {"id": "41", "name": "Lamp"}),
        (None, "missing layout_changed"),
    ):
        saved = page(html, path)
        assert outcome(reader.read(Dossier(saved.url, (saved,)))) == expected


def offer(sku, price, state="InStock"):
    return {"@type": "Offer", "sku": sku, "price": price, "availability": state}


S, XL = offer("J-S", "80.00"), offer("J-XL", "95.00", "https://schema.org/OutOfStock")
JACKET = {"@type": "Product", "name": "Trail jacket", "sku": "J", "brand": "Norda"}
MEMBERS = [{"@type": "Product", "@id": o["sku"], "sku": o["sku"], "offers": o} for o in (S, XL)]
GROUP = JACKET | {"@type": "ProductGroup"}
VARIANTS = HEAD + (
    "page:\n  variants: true\n  fields:\n    id: {schema: sku}\n    brand: {schema: brand}\n"
    "    price: {schema: offers.price, type: money}\n"
    "    in_stock: {schema: offers.availability, type: boolean}"
)


def marked_up(markup, shown="80,00 zł"):
    script = f"<script type=application/ld+json>//<![CDATA[\n{json.dumps(markup)}\n//]]></script>"
    return f"{script}<h1>Trail jacket</h1><p>{shown}</p><p>Dostępny</p>"


@pytest.mark.parametrize(
    "markup",
    [
        JACKET | {"offers": [S, XL]},
        JACKET | {"offers": {"@type": "AggregateOffer", "lowPrice": 80, "offers": [S, XL]}},
        GROUP | {"hasVariant": MEMBERS},
        {"@graph": [GROUP | {"hasVariant": [{"@id": "J-S"}, {"@id": "J-XL"}]}, *MEMBERS]},
        [GROUP, *(member | {"isVariantOf": {"@id": "J"}} for member in MEMBERS)],
    ],
)
def test_each_variant_is_a_record(markup):
    reading = read(VARIANTS, marked_up(markup))
    assert [
        (r.key, r.fields["price"], r.fields["in_stock"], r.fields["brand"]) for r in reading.records
    ] == [
        ("J-S", "80.00", True, "Norda"),
        ("J-XL", "95.00", False, "Norda"),
    ]
    assert not reading.violations


def test_the_page_must_show_some_variants_price():
    reading = read(VARIANTS, marked_up(JACKET | {"offers": [S, XL]}, "60,00 zł"))
    assert (reading.records, reading.refused_keys) == ((), ("J-S", "J-XL"))


def test_a_visible_price_is_not_given_to_every_variant():
    definition = VARIANTS.replace("schema: offers.price", "css: h1 + p")
    reading = read(definition, marked_up(JACKET | {"offers": [S, XL]}))
    assert ([record.key for record in reading.records], reading.refused_keys) == (
        ["J-S"],
        ("J-XL",),
    )


def test_a_product_without_variants_is_one_record():
    markup = JACKET | {"brand": "A &amp;amp; B", "offers": {"price": 80, "availability": "InStock"}}
    fields = outcome(read(VARIANTS, marked_up(markup)))
    assert (fields["id"], fields["brand"]) == ("J", "A & B")


@pytest.mark.parametrize(
    ("listing", "headers", "following"),
    [
        ("next: '::json(next)'", {}, "/api?page=3"),
        (
            "total: '::header(X-Total)'",
            {"x-total": "9", "link": '</a>; rel="prev", </b>; rel="next"'},
            "/b",
        ),
        ("next: '::json(token)', cursor: after", {}, "/api?at=20&after=t%2F1"),
        ("parameter: at, step: 20", {}, "/api?at=40"),
        ("parameter: at, last: '::json(done)'", {}, "/api?at=21"),
        ("parameter: at, last: '::json(!done)'", {}, None),
    ],
)
def test_the_next_page_of_an_api(listing, headers, following):
    reader = source(
        f"key: id\nlisting: {{start: /api, {listing}}}\n"
        "page: {each: '::json(rows)', fields: {id: {json: id}}}"
    )
    body = json.dumps({"rows": [{"id": 1}], "next": "?page=3", "token": "t/1", "done": False})
    found = reader.examine(replace(page(body, "/api?at=20", "listing"), headers=headers))
    assert not found.violations
    assert found.listing.next == (following and f"http://shop.test{following}")


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("{json: 'a['}", "not a JMESPath"),
        ("{json: 'lenght(a)'}", "Unknown function"),
        ("{column: Cena}", "Only a feed has columns"),
        ("{css: a, type: money, sale: b}", "sale is for one amount"),
        ("{json: a, type: money, sale: 'b['}", "not a JMESPath"),
    ],
)
def test_a_mistake_is_named(field, words):
    with pytest.raises(UserError, match=words):
        source(HEAD + f"page: {{fields: {{id: h1, v: {field}}}}}")


def test_an_api_that_ignores_the_page_number_is_a_loop():
    reader = source(
        "key: id\nlisting: {start: /api, parameter: page}\n"
        "page: {each: '::json(@)', fields: {id: {json: id}}}"
    )
    walk = Walk(reader.definition.listing)
    for number in 1, 2:
        answer = page(json.dumps([{"id": 1, "served": number}]), f"/api?page={number}", "listing")
        walk.follow(answer.url, reader.examine(answer))
    assert walk.fault.check == "pagination_loop"
