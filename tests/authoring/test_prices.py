"""The price that `new` finds on one page, in the forms that shop software gives it."""

import json
from dataclasses import replace

import pytest

from ekwscraper.authoring.exploring import as_listing
from ekwscraper.errors import UserError
from tests.authoring.support import learned, page


def markup(price, currency="EUR"):
    offers = {"@type": "Offer", "price": price, "priceCurrency": currency}
    item = {"@context": "https://schema.org", "@type": "Product", "name": "Fan", "offers": offers}
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


BUY = "<button>Add to cart</button>"
SCRIPT = '<script>var product = {"price": 4000}</script>'
CARDS = "".join(
    f"<li><a href=/{n}><img> Lamp {n}</a><p class=price>€{n}9.00</p>" for n in (1, 2, 3)
)


def price(html):
    body = f"<header>Free delivery over €50.00</header><main><h1>Fan</h1>{html}</main>"
    _, (record,) = learned([page(f"{body}<ul>{CARDS}</ul>")])
    return record.get("price")


@pytest.mark.parametrize(
    "html",
    [
        "<p class=price>€40.00</p>",
        "<p class=price><del>€80.00</del> <ins>€40.00</ins></p>",
        "<div><b class=original-price>€80.00</b></div><div><b class=final>€40.00</b></div>"
        + markup("80.00"),
        "<div><span>Was €80.00</span> <span class=price>Now €40.00</span></div>" + markup("80.00"),
        "<div class=price-box><p class=old-price>Regular Price: <b class=price>€70.00</b></p>"
        "<p class=special-price>Special Price <b class=price>€40.00</b></p></div>",
        "<div><b class=regular-price>70,00 €</b><b class=discount>-30,00 €</b>"
        "<b class=current-price>40,00 €</b></div>" + markup("40"),
        "<div><b class=price>40,00 €</b> <b class=promo>-30,00 €</b></div>" + markup("40"),
        "<div><b class=price>40,00 €</b> <b class=x>(20,00 €/kg)</b></div>" + markup("40"),
        "<p><b class=x1y2z3>€40.00</b> <b class=a9b8c7>€80.00</b></p>" + markup("40"),
        "<p class=Price_now__x7Kq2>€40.00</p><p>or 4 x €10.00</p>" + SCRIPT,
        "<p class='text-xl font-bold'>€40.00</p>" + SCRIPT,
        "<p class=price>€40.00 each</p>",
        "<p class=price><span>€</span><span>40</span><span>00</span></p>" + markup("40.00"),
        "<p class=price>40€00</p>",
        "<p><b>Price:</b> €40.00<br><b>Shipping:</b> €5.00</p>",
        "<p><b class=price>€40.00</b> incl. VAT</p><p>€32.52 excl. VAT</p>" + markup("32.52"),
        "<p class=price>€40.00</p>" + markup("45.00", "USD") + SCRIPT,
        "<p id=app></p>" + markup("40"),
        "<div><div><span>€40.00</span></div></div>" + BUY,
        "<div><p>Free shipping</p><p class=price>€40.00</p></div>",
        "<p class=price>€40.00</p><p>Buy 2 for <b class=price>€38.00</b> each</p>",
        "<p><b class=prc-org>59,00 €</b><b class=prc>40,00 €</b></p>" + BUY,
        "<p><s>55,00 €</s> <b class=price>40,00 €</b> <b>15,00 € de descuento</b></p>",
        "<p><b class=price>40,00 €</b> <b class=price-b>100 g = 10,00 €</b></p>",
        "<p><b class=price-including-tax>€40.00</b> <b class=price-excluding-tax>€32.52</b></p>",
        "<p class=price1>Senoji kaina 60,00 €</p><p class=price2>Kaina 40,00 €</p>" + markup("40"),
        "<div class=price><div>40</div><div><div>00</div><div>€</div></div></div>" + markup("40"),
        "<a href=/buy>€40.00</a><p>Express <b>€9.95</b></p>" + markup("40"),
        "<p class=price>\u200f40.00\u00a0\u200f€</p>",
        "<p class=x1y2>€40.00</p>" + markup("40.000"),
        "<p><b class=price>€40.00</b> <b class=x>€50.00</b></p>" + markup("40"),
        "<table><tr><td>1+<td class=price>€40.00<tr><td>10+<td class=price>€31.00</table>",
        "<div><a href=/fan.jpg><img></a><p class=price>€40.00</p></div>",
        "<p class=price>€40.00</p>" + markup("4000") + BUY,
        "<p class=price>€40.00</p>" + markup("0.00") + BUY,
        "<p id=app></p>" + markup("40,00"),
        "<h2>Model of 1.2.2026.</h2><p class=price>40,00 €</p><p>A quiet fan for a small desk.</p>",
        "<p><b class=price>40,00 €</b><b class=price>35,71 € bez DPH</b><b>Kus:</b><b>4 €</b></p>"
        + markup("40"),
        "<div><p class=a>40,00 €</p><p class=b>33,06 €</p></div>" + markup("40"),
        "<div><p>List price: €90.00</p></div><div><p><i><b>You save: €50.00</b></i></p></div>"
        "<div><div><div><div><p>Now: <b class=price>€40.00</b></p></div></div></div></div>",
        "<div><p><b>€50.00</b><i>Regular Price</i></p><p><b>€40.00</b><i>Sale Price</i></p></div>"
        + markup("40"),
        "<p><b class=a>€50.00</b> <b>-20%</b> <b class=b>€40.00</b></p>" + markup("50") + SCRIPT,
        "<p class=price>40 €</p><p>Cena s kódem <b class=price>34 €</b></p>",
        "<p>Orders ship free at a value of 15 €</p><p class=price>40,00 €</p>" + BUY,
        "<p>Skladem (10 ks)</p><p class=price>40,00 €</p>",
        "<p class=price>€40.00/unit</p>" + SCRIPT,
        "<p><b class=price>€40.00</b> <b class=price>€80.00</b></p>" + BUY,
        f"<p>{'Quiet. ' * 150}</p><p class=price>€40.00</p><input type=submit value='Add to cart'>",
        "<p>1 pc: <b class=price>€40.00</b></p><p>10 pcs: <b class=price>€35.00</b></p>"
        + markup(["40", "35"]),
        "<p><s>50.00 EUR</s> <b class=sale>40.00 EUR</b></p>" + markup("40"),
        "<div><b>20% sparen</b><p class=a>40,00 €</p><p class=b>50,00 €</p></div>" + markup("40"),
        "<p><b class=sale-price>€32.00</b> <i>with code FAN</i></p><p class=price>€40.00</p>"
        + markup("40"),
    ],
)
def test_the_price_to_pay_is_found(html):
    assert price(html) == "40.00"


@pytest.mark.parametrize(
    "html",
    [
        "<p>Ask us for a quote.</p>",
        "<p>€40.00</p>",
        "<p class=price>€40.00 – €60.00</p>",
        "<p class=price>from €40.00</p>",
        "<p class=old-price>€80.00</p>" + markup("80"),
        "<p class=price>€80.00</p><p class=price-b>Mit Aktion €40.00</p>" + markup("80"),
        "<p class=price>€40.00</p>" + markup("60"),
        "<div><p>E-book <b class=price>€15.00</b></p><p>Bound <b class=price>€40.00</b></p></div>",
        "<p class=price>€9.00 / month</p>",
        "<p class=price>€25.00</p>" + SCRIPT,
        "<p class=price>€40.00 excl. VAT</p><p class=price>€48.00 incl. VAT</p>",
        "<p><b class=price>€40.00</b> ÁFÁ-val <b class=b>€48.00</b></p>" + markup("40"),
        "<p><b class=price>€40.00 / m2</b> <b class=price>€88.00 / box</b></p>" + markup("40"),
        "<p class=price>Call us</p>" + markup("1.00"),
        "<p class=price>€0.00</p><div><b class=price>€9.99</b></div>" + BUY,
        "<p>Sold out</p>" + markup("19.00").replace("Fan", "Tall lamp"),
        "<p><b class=price>20 €</b><s>100 €</s><b class=price>80 €</b></p>",
        "<p class=price><b>12,90 €</b> taksit</p><p class=price>129,00 €</p>" + BUY,
        "<p>Μεταφορικά <b class=cost>3,50 €</b></p>",
        "<div class=price><div>1 299</div><div><div>99</div><div>€</div></div></div>",
        "<p class=price>€1.2M</p>",
        "<p><b class=price>€42.00</b> 1-9</p><p><b class=price>€31.00</b> 10-99</p>" + markup("31"),
        "<p><b class=regular-price>€40.00</b> <b class=price>10 € offerts</b></p>"
        + markup("40")
        + BUY,
        "<p class=price>1,250 €</p>",
        "<p class=price>From 26 to 50 €</p>",
        "<p>Out of stock</p><p>List price: €40.00</p>",
        "<p>List price: €90.00</p><p>You save 55%</p>" + BUY,
        "<p class=original-price>€90.00</p><p>Fans are quiet.</p><p><s>€90.00</s></p>" + BUY,
        "<p>Price for students: <b class=price>€30.00</b></p>" + BUY,
        "<p><b class=price>€50.00</b> <b class=price>€40.00</b></p>" + markup("50") + BUY,
        "<p class=x1>€55.00</p>" + markup("40") + BUY + "<script>var price = 55</script>",
        "<p class=price>from €30.00</p>" + markup("40"),
        "<p>Family price <b class=price>€30.00</b></p><p class=old-price>€40.00</p>" + BUY,
        "<p><b class=price>€8.99</b> <i>Mix six</i></p><p class=price>€11.99</p>" + BUY,
        "<div><b class=price>€35.60</b><p>After 11% mail-in rebate</p></div><p>Quiet.</p>" + BUY,
        "<p>Starting bid: <b class=price>€9.00</b></p><p>Price: <b>€40.00</b></p>" + markup("9"),
        f"<p>Currently unavailable.</p><p>{'Quiet. ' * 9}</p><p class=price>€44.99</p>",
        "<p>Sold out</p>" + markup("9999876"),
        "<p><s>150 €</s></p><p>70 € d'économie</p><p>Quiet.</p><p class=price>80 €</p>" + BUY,
        "<p>Fan <b class=price>€41.00</b></p><p>Ok.</p><p>Fan <b class=price>€44.00</b></p>" + BUY,
        "<p class=old-price>€13.49</p><p class=price>€0.45/ea</p>" + BUY,
        "<p>Request a quote</p>" + markup("1"),
        "<div><label><input type=radio><b class=price>€20.00</b></label><label>"
        "<input type=radio checked><b class=price>€40.00</b></label></div>" + markup("20"),
        "<table class=prices><tr><td class=prices-cell>5<td class=prices-cell>8,95 €</table>",
        "<p class=price><b>$</b><b>129</b><b>00</b></p><p>Pay <b>$104.00</b></p>" + BUY,
        "<table>"
        + "".join(f"<tr><td><a href=/p{n}>Part</a><td class=price>€{n}.50<td>{BUY}" for n in (7, 9))
        + "</table>",
    ],
)
def test_no_price_is_better_than_a_doubtful_one(html):
    assert price(html) is None


@pytest.mark.parametrize(
    ("lang", "shown", "amount", "currency"),
    [
        ("sv", "1 299:-", "1299.00", "SEK"),
        ("en", "1 299 ₽", "1299.00", "RUB"),
        ("en", "AU $12.99", "12.99", "AUD"),
        ("en", "KD 12.500", "12.500", "KWD"),
        ("zh-CN", "￥299.00", "299.00", "CNY"),
        ("en-ZA", "R1,299.00", "1299.00", "ZAR"),
    ],
)
def test_the_currency_comes_from_the_sign_or_the_language(lang, shown, amount, currency):
    _, (record,) = learned([page(f"<h1>Fan</h1><p class=price>{shown}</p>{BUY}", lang)])
    assert (record["price"], record["currency"]) == (amount, currency)


@pytest.mark.parametrize(
    ("host", "html", "currency"),
    [
        ("shop.ca", "<p class=price>$89.00 USD</p>", "USD"),
        ("shop.com", "<p class=price>AUD $89.00</p>", "AUD"),
        ("shop.com", "<p class=price>C $89.00</p>" + markup("89", "CAD"), "CAD"),
        ("shop.com", "<p class=price>$89.00</p><p>All prices are in NZD.</p>", "NZD"),
        ("shop.com", "<p class=price>E£89.00</p>", "EGP"),
        ("shop.com.co", "<p class=price>$ 89</p>", "COP"),
        ("shop.com.au", "<p class=price>$89.00</p><script>track({currency: 'USD'})</script>", None),
        ("shop.com", "<p class=price data-currency=AUD>$89.00</p>" + markup("60", "USD"), None),
    ],
)
def test_a_dollar_is_not_taken_for_the_american_one(host, html, currency):
    saved = replace(page(f"<h1>Fan</h1>{html}{BUY}"), url=f"https://{host}/a")
    assert learned([saved])[1][0].get("currency") == currency


@pytest.mark.parametrize(
    ("html", "in_stock"),
    [
        ("<p class=stock>Only 3 left in stock - order soon.</p>", True),
        ("<p class=stock>Sorry, this item is currently out of stock.</p>", False),
        ("<table><tr><th>Gift wrapping<td>Available</table>", None),
        ("<p class=stock><span>In stock:</span> 0</p>", None),
        ("<p class=stock>Email me when <b>available</b></p>", None),
        (markup("40").replace('"price"', '"availability": "Discontinued", "price"') + BUY, None),
        (f"<div class=modal><p class=stock>Sold out</p></div>{BUY}", None),
    ],
)
def test_stock_comes_only_from_a_statement_about_the_product(html, in_stock):
    _, (record,) = learned([page(f"<h1>Fan</h1><p class=price>€40.00</p>{html}{markup('40')}")])
    assert record.get("in_stock") == in_stock


@pytest.mark.parametrize(
    ("lang", "html", "amount"),
    [
        ("en", "<p class=price>£1.234</p>", None),
        ("en", "<p class=price>£1.234</p>" + markup("1.234", "GBP"), None),
        ("en", "<p class=price>$2.150</p>" + markup("2.15", "USD"), None),
        ("pl", "<p class=price>1,234 zł</p>", None),
        ("de", markup("1.234"), None),
        ("fr", "<p class=price>12,500 DT</p>", None),
        ("es", "<p class=price>$16.990</p>", None),
        ("en", "<p class=price>£1,234</p>", "1234.00"),
        ("de", "<p class=price>1.234 €</p>" + markup("1.234"), "1234.00"),
        ("en", "<p class=price>€1.234</p>" + markup("1234"), "1234.00"),
        ("en", "<p class=price>€1.234</p><p>Shipping €4,90</p>", "1234.00"),
        ("es", "<p class=price>$16.990</p>" + markup("16.990", "CLP"), "16990"),
    ],
)
def test_three_digits_after_a_separator_are_thousands_only_if_nothing_says_otherwise(
    lang, html, amount
):
    _, (record,) = learned([page(f"<h1>Fan</h1>{html}{BUY}", lang)])
    assert record.get("price") == amount


def test_the_locale_settles_three_digits_and_an_example_does_not():
    pages = [page(f"<h1>Fan</h1><p class=price>€1.234</p>{BUY}")]
    assert "1.234 may have three decimals" in learned(pages)[0]
    with pytest.raises(UserError, match="add --locale"):
        learned(pages, price="1.234")
    assert learned(pages, given={"locale": "de_DE"})[1][0]["price"] == "1234.00"
    assert "price" not in learned(pages, given={"locale": "en_IE"})[1][0]


def test_a_price_without_a_class_is_found_by_its_position_and_that_is_said():
    body = f"<h1>Fan</h1><div><p>€40.00</p><p>Quiet</p></div><div><p>Blue</p></div>{BUY}"
    text, (record,) = learned([page(body)])
    assert record["price"] == "40.00" and "Only its position finds the price" in text


def test_a_field_that_contradicts_the_markup_does_not_cost_the_price():
    stated = markup("40").replace('"name"', '"gtin13": "4006381333931", "mpn": "X-1", "name"')
    body = f"<h1>Fan</h1><p><b>SKU:</b> F-771</p><p><b>EAN:</b> 5901234123457</p>{stated}"
    _, (record,) = learned([page(body)], gtin="5901234123457")
    assert record["price"] == "40.00"


def test_a_page_in_utf_8_that_declares_another_charset_gets_its_encoding_pinned():
    saved = replace(page("<h1>Эхолот морской</h1><p class=price>1 290 ₽</p>"), encoding="cp1251")
    text, (record,) = learned([saved])
    assert "encoding: utf-8" in text and record["title"] == "Эхолот морской"


def test_a_listing_whose_cards_have_markup_is_not_taken_for_one_product():
    stated = [
        markup(f"{n}9").replace("Fan", f"{name} {n}") for n, name in enumerate(["Lamps", "Fan"], 1)
    ]
    assert as_listing(
        page(f"<h1>Lamps</h1><p>{'Bright. ' * 30}</p><ul>{CARDS}</ul>{''.join(stated)}")
    )
