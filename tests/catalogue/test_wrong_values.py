"""Former prices, stock that the page contradicts, and junk."""

import json
from dataclasses import replace

import pytest

from ekwscraper.reading.source import Dossier
from tests.catalogue.support import SITE, outcome, page, read, source

HEAD = "key: id\nlocale: en_GB\ncurrency: GBP\n"
MARKED_UP = "{schema: offers.price, type: money}"
VISIBLE = "{css: .p, type: money}"
STOCK = "{schema: offers.availability, values: {InStock: true, OutOfStock: false}}"
CONTRADICTED = "markup_mismatch implausible_values"
REDUCED = [
    "<del>£22.50</del> £18.00",
    "<s>£22.50</s> <b>£18.00</b>",
    "<span class=was>£22.50</span> <span>£18.00</span>",
    "<span class=original-price>£22.50</span> <i>-20%</i> <span>£18.00</span>",
    "<span>£18.00</span> <span class=priceCompareAt>£22.50</span>",
    "<span class=regular-price>£22.50</span> <span>£18.00</span>",
    "<span>£22.50</span> <span class=special-price>£18.00</span>",
    "Was £22.50, now £18.00",
    "RRP: £22.50 Our price: £18.00",
    "<del>£22.50</del><i>Original price was: £22.50.</i><ins>£18.00</ins>"
    "<i>Current price is: £18.00.</i>",
]


def markup(price="22.50", availability="InStock", **more):
    offer = {"price": price, "priceCurrency": "GBP", "availability": availability}
    item = {"@context": "https://schema.org", "@type": "Product", "offers": offer, **more}
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def value(field, html, name="koszt"):
    definition = f"{HEAD}page:\n  fields:\n    id: h1\n    {name}: {field}"
    found = outcome(read(definition, f"<h1>Desk fan</h1>{html}"))
    return found if isinstance(found, str) else [found[name]]


@pytest.mark.parametrize("shown", REDUCED)
def test_a_reduced_price_is_read_and_the_former_one_never(shown):
    html = f"<p class=p>{shown}</p>"
    assert value(MARKED_UP, html + markup("22.50")) == CONTRADICTED
    assert value(MARKED_UP, html + markup("18.00")) == ["18.00"]
    assert value(VISIBLE, html) == value(VISIBLE, html + markup("22.50")) == ["18.00"]


@pytest.mark.parametrize(
    "html",
    [
        "<div><p class='p old-price'>£22.50</p></div><div><p>£18.00</p></div>",
        "<div><div><b class='p list-price'>£22.50</b></div><div>£18.00</div></div>",
        "<div><div><b class=p>£22.50</b></div><div>Now £18.00</div></div>",
        f"<div><b class=p>£22.50</b></div><div>Sale price: £18.00</div><p>{'Quiet. ' * 40}</p>",
    ],
)
def test_a_selector_that_finds_the_former_price_is_refused(html):
    assert value(VISIBLE, html) == "struck layout_changed"


@pytest.mark.parametrize(
    "html",
    [
        "<p class='p regular-price'>£22.50</p>",
        "<p class='p old-spice'>£22.50</p>",
        "<div class=has-old-price><p class=p>£22.50</p></div>",
        "<p><b class=p>£22.50</b> <span>Was £30.00</span></p>",
        "<p><s class=p>£30.00</s> <b class=p>£22.50</b></p>",
        "<p class=p>£22<sup>50</sup></p>",
        f"<div><b class=p>£22.50</b></div><div>A filter for only £9.00</div><p>{'Hum. ' * 50}</p>",
        "<div><p><b class=p>£22.50</b></p><p class=old-price><b class=p>£30.00</b></p></div>",
        "<p><b class=p>£22.50</b> <i>Économisez 20%</i></p>",
        "<p><b class=p>£22.50</b> <i>Zniżka £7.50</i></p>",
        "<p><b class=p>£22.50</b> <i>Lowest price in the last 30 days: <b>£22.50</b></i></p>",
        "<style>.row{font-size:0}</style><div class=row><p class=p>£22.50</p></div>",
        "<div class=p><div>£</div><div>22</div><div class=cents>50</div></div>",
        "<div class=p><div>£22</div> <div>.50</div></div>",
        "<p class=p>£22.50</p><p>£3.00 delivery</p><p>or £7.50 / month</p>",
        "<div><p class='p regular-price'>£22.50</p></div><div>£18.75 ex VAT</div>",
        "<p class=p>£22.50</p><div class=related><a href=/b>Lamp</a> <s>£22.50</s> £9.00</div>",
    ],
)
def test_a_price_that_only_looks_former_is_read(html):
    definition = f"{HEAD}page:\n  ignore_text: [£18.75 ex VAT]\n  fields:\n    id: h1\n    v: "
    for field in VISIBLE, MARKED_UP:
        found = outcome(read(definition + field, f"<h1>Fan</h1>{html}{markup()}"))
        assert found == {"id": "Fan", "v": "22.50", "currency": "GBP"}


@pytest.mark.parametrize(
    "shown",
    ["<s>£9.00</s> from £5.00", "£5.00 – £9.00", "Was £9.00", "<s>£9.00</s> £5.00 a metre"],
)
def test_no_other_word_is_dropped_with_the_former_price(shown):
    assert isinstance(value(VISIBLE, f"<p class=p>{shown}</p>"), str)


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("£22.50 – £30.00", ["22.50", "25.00", "30.00"]),
        ("€22.50 – €30.00", {"currency"}),
        ("£22.50 – £30.00 ex. VAT", {"price_label"}),
        ("£22.50 – £30.00 per m²", {"price_label"}),
    ],
)
def test_the_pages_currency_tax_and_unit_hold_for_every_variant_in_its_json(shown, expected):
    variants = [{"id": n, "price": price} for n, price in enumerate(["22.50", "25.00", "30.00"])]
    definition = (
        f"{HEAD}page:\n  variants: form::attr(data-all)::json(@)\n"
        "  fields: {id: {json: id}, price: {json: price, type: money}}"
    )
    html = f"<h1>Fan</h1><p>{shown}</p><form data-all='{json.dumps(variants)}'></form>"
    reading = read(definition, html)
    prices = [record.fields["price"] for record in reading.records]
    assert (prices or {violation.check for violation in reading.violations}) == expected


@pytest.mark.parametrize(
    ("html", "setting", "is_noted"),
    [
        ("<form action=/cart><select name=size></select></form>", "", True),
        ("<variant-selects><input type=radio name=Size></variant-selects>", "", True),
        (markup(offers=[{"price": "22.50"}, {"price": "30"}]), "", True),
        ("<form action=/cart><select name=size></select></form>", "variants: false,", False),
        ("<form action=/cart><select name=qty></select></form>" + markup("22.5"), "", False),
    ],
)
def test_variants_that_are_not_read_are_noted(html, setting, is_noted):
    definition = f"{HEAD}page: {{{setting} fields: {{id: h1, price: {VISIBLE}}}}}"
    reading = read(definition, f"<h1>Fan</h1><p class=p>£22.50</p>{html}")
    assert reading.records[0].fields["price"] == "22.50"
    assert [warning.check for warning in reading.warnings] == ["unread_variants"] * is_noted


@pytest.mark.parametrize(("tag", "expected"), [("1,316.50", ["1316.50"]), ("1,316.00", None)])
def test_a_meta_tag_may_write_its_witness_as_the_page_does(tag, expected):
    field = "{css: .p, type: money, same_as: 'page meta[name=price]::attr(content)'}"
    found = value(field, f"<p class=p>£1,316.50</p><meta name=price content={tag}>")
    assert found == (expected or "page_mismatch implausible_values")


@pytest.mark.parametrize(
    "html",
    [
        "<p><b class=p>£22.50</b> <i>/ m²</i> <del>£30.00</del></p>",
        "<p><i>Member price</i> <s>£30.00</s> <b class=p>£22.50</b></p>",
        "<div><p>You save <b class=p>£7.50</b></p></div>",
        "<p><b class=p>£22.50</b> <i>Discount price: £18.00</i></p>",
        "<div><p class=price-full><b class=p>£30.00</b></p><p><b class=p>£9.00</b></p></div>",
        "<div><p class=old-price><b class=p>£30.00</b></p><p>£22.50</p>"
        "<p>Lowest price in 30 days: <b class=p>£25.00</b></p></div>",
        "<p><b class='p regular-price'>£22.50</b> <b class=sale-price>£18.00 GBP</b></p>",
    ],
)
def test_a_reduction_excuses_no_other_word_or_amount(html):
    assert isinstance(value(VISIBLE, html), str)


@pytest.mark.parametrize(
    "shown",
    ["£22.50 / Each", "£22.50 / €26.00", "£22.50 Ex VAT £18.75", "<s>£30.00</s> -25% = £22.50"],
)
def test_markup_is_not_contradicted_by_harmless_words(shown):
    assert value(MARKED_UP, f"<p>{shown}</p><p>Filter £5.00</p>{markup()}") == ["22.50"]


def test_a_marked_up_price_that_the_page_shows_net_must_be_declared_so():
    html = f"<p>£22.50 <i class=tax>ex VAT</i></p>{markup()}"
    assert value(MARKED_UP, html) == "price_label implausible_values"
    assert value("{schema: offers.price, type: money, tax: net, label: .tax}", html) == ["22.50"]


def test_the_higher_of_two_unexplained_prices_is_not_taken_from_markup():
    html = "<p><span class=x1>£22.50</span> <span class=x2>£18.00</span></p>"
    assert value(MARKED_UP, html + markup("22.50")) == CONTRADICTED


@pytest.mark.parametrize(
    ("card", "shown", "expected"),
    [
        ("£18.00", "£22.50", "card_mismatch"),
        ("<del>£22.50</del> £18.00", "£22.50", "card_mismatch"),
        ("£18.00", "", "card_mismatch"),
        ("<del>£30.00</del> £22.50", "£22.50", None),
        ("from £18.00", "£22.50", None),
        ("", "", None),
    ],
)
def test_bare_text_beside_a_cards_link_is_a_witness(card, shown, expected):
    field = "{css: .p, type: money, optional: true}"
    shop = source(
        f"{HEAD}listing: {{start: /, items: a}}\npage: {{fields: {{id: h1, v: {field}}}}}"
    )
    cards = f"<ul><li><a href=/a>Fan 200</a> {card}<li><a href=/b>Lamp</a> £5.00</ul>"
    item = page(f"<h1>Fan 200</h1><p class=p>{shown}</p>", "/a", "item")
    reading = shop.read(Dossier(f"{SITE}/a", (item, page(cards, "/", "listing"))))
    assert next((violation.check for violation in reading.violations), None) == expected


@pytest.mark.parametrize(
    ("availability", "html", "expected"),
    [
        ("InStock", "<p>Out of stock</p>", CONTRADICTED),
        ("InStock", "<button disabled>Sold out</button>", CONTRADICTED),
        ("InStock", "<p>This product is currently out of stock and unavailable.</p>", CONTRADICTED),
        ("InStock", "<span class=badge>Sold out</span>", CONTRADICTED),
        ("InStock", "<span class=badge>Sold out</span><button>In die Tüte</button>", [True]),
        ("InStock", "<p><b>Out of stock:</b> email me</p>", CONTRADICTED),
        ("InStock", "<p>Dostępność: chwilowo niedostępny</p>", CONTRADICTED),
        ("OutOfStock", "<p>In stock (4 available)</p>", CONTRADICTED),
        ("OutOfStock", "<p>Out of stock</p>", [False]),
        ("InStock", "<p hidden>Out of stock</p>", [True]),
        ("InStock", "<ul class=sizes><li>XL <i>Sold out</i></ul>", [True]),
        ("InStock", "<div class=related><a href=/b>Lamp</a><p>Sold out</p></div>", [True]),
    ],
)
def test_stock_from_markup_is_compared_with_the_page(availability, html, expected):
    assert value(STOCK, html + markup(availability=availability), "jest") == expected


@pytest.mark.parametrize(
    ("field", "html", "expected"),
    [
        ("{schema: brand}", markup(brand="$brandName"), "placeholder implausible_values"),
        ("{schema: gtin13}", markup(gtin13="0" * 13), "placeholder implausible_values"),
        ("{schema: gtin13, optional: true}", markup(gtin13="0" * 13), [None]),
        ("{schema: brand}", markup(brand="$uicideboy Records"), ["$uicideboy Records"]),
        ("p", "<p>Pump <a>[email&#160;protected]</a></p>", "placeholder implausible_values"),
        ("p", "<p>Pipe 1<sup>1</sup>/<sub>2</sub> in</p>", ["Pipe 1 1/2 in"]),
        ("p", "<p>10<sup>3</sup> m<sup>2</sup></p>", ["10³ m2"]),
        ("p", "<p>230 V ±5%, ¬A, a ¦ b</p>", ["230 V ±5%, ¬A, a ¦ b"]),
    ],
)
def test_junk_is_no_value(field, html, expected):
    assert value(field, html) == expected


@pytest.mark.parametrize(
    "text", ["Świder", "śruba", "Źródło", "WĄŻ", "z rączką", "Gwóźdź", "część"]
)
def test_latin_2_declared_as_windows_1250_is_refused(text):
    html = f"<meta charset=windows-1250><h1>{text}</h1>".encode("iso8859-2")
    assert outcome(read("key: n\npage: {fields: {n: h1}}", html)) == "garbled locale"


@pytest.mark.parametrize(
    "html",
    [
        "<p><b>Finish:</b> raw<br><b>Maker:</b> Halden Ltd<br><b>Size:</b> M</p>",
        "<p><strong>Maker</strong>: <a href=/h>Halden</a> Ltd <b>Size:</b> M</p>",
        "<p>Maker: Halden Ltd</p>",
        "<p>Maker: <span>Halden Ltd</span></p>",
        "<table><tr><th>Maker<td>Halden Ltd<tr><th>Size<td>M</table>",
        "<dl><dt>Maker<dd>Halden Ltd<dt>Size<dd>M</dl>",
        "<a href=/m>Maker</a> list <div><div class=label>Maker</div><div>Halden Ltd</div></div>",
    ],
)
def test_a_value_is_found_by_its_label(html):
    assert value("'::labelled(Maker)'", html) == ["Halden Ltd"]


def test_a_labelled_value_is_refused_when_part_of_it_is_struck():
    html = "<p><b>Maker:</b> <s>Norda</s> Halden</p>"
    assert value("'::labelled(Maker)'", html) == "struck layout_changed"


@pytest.mark.parametrize(
    ("shown", "is_null"),
    [
        ("<p class=price>£31.73</p>", False),
        ("<p>Price on request</p>", True),
        ("<p>Free delivery over £50.00</p>", True),
        ("<p class=fee>£4.00</p>", True),
        ("<ul class=related><li><a href=/saw>Saw</a> £9.00</li></ul>", True),
    ],
)
def test_a_price_that_left_the_markup_is_not_null_while_the_page_shows_one(shown, is_null):
    definition = (
        "{key: name, locale: en_GB, currency: GBP, distrust: [card, markup], page: {ignore: .fee, "
        "fields: {name: h1, price: {schema: offers.price, type: money, optional: true}}}}"
    )
    found = outcome(read(definition, f"<main><h1>Drill</h1>{shown}</main>"))
    null = {"name": "Drill", "price": None, "currency": "GBP"}
    assert found == (null if is_null else "moved layout_changed")


def test_a_price_that_only_the_card_shows_is_blamed_on_the_selector():
    catalogue = source(
        "{key: name, locale: en_GB, currency: GBP, listing: {start: /, items: li}, page: "
        "{fields: {name: h1, price: {css: .price, type: money, optional: true}}}}"
    )
    cards = "<li><a href=/drill>Drill</a> £31.73<li><a href=/saw>Saw</a> £9.00"
    listing = replace(page(f"<ul>{cards}</ul>"), url="http://shop.test/", role="listing")
    item = replace(page("<main><h1>Drill</h1></main>"), url="http://shop.test/drill", role="item")
    [violation] = catalogue.read(Dossier(item.url, (item, listing))).violations
    assert "Correct the selector" in violation.message and "distrust" not in violation.message
