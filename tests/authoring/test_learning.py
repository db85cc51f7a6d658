"""What `new` learns from several pages, and from a site."""

import asyncio
import json

import pytest

from ekwscraper.authoring.drafting import draft
from ekwscraper.authoring.exploring import (
    CATEGORY_PAGES,
    ITEM_PAGES,
    LISTING_PAGES,
    explore,
    sort_saved,
)
from ekwscraper.authoring.paging import find_next
from ekwscraper.errors import UserError
from ekwscraper.reading.catalogue.document import Document
from ekwscraper.reading.catalogue.listing import ListingPage
from ekwscraper.reading.catalogue.sections import Listing
from tests.authoring.support import learned, page

NAMES = ["Anvil", "Bellows", "Chisel", "Drill", "Easel", "File", "Gouge", "Hammer", "Iron"]


def item(n, role=None):
    """Every third is reduced, every fourth has no maker, and the last has no price."""
    price = f"<del>£{n + 40}.00</del> <ins>£{n + 20}.00</ins>" if n % 3 == 1 else f"£{n + 20}.00"
    maker = f"<b>Maker:</b> {NAMES[n]}ers Ltd<br>" if n % 4 != 2 else ""
    stock = "Sold out" if n % 2 else f"In stock ({n + 1} available)"
    body = (
        f"<h1 class=logo>Tool shop</h1><main><h1>{NAMES[n]}</h1><div class=buy>"
        f"<p class=price>{price if n < 8 else ''}</p> <span class=votes>{n * 7} likes</span></div>"
        f"<p class=stock>{stock}</p><p><b>SKU:</b> T-{n}0<br>{maker}"
        "<b>Warehouse:</b> Leeds</p></main>"
    )
    return page(body, path=f"/tool/{NAMES[n].lower()}", role=role)


def test_what_varies_is_data_and_what_some_pages_lack_is_optional():
    text, records = learned([item(n) for n in (0, 1, 2, 8)], [item(n) for n in (4, 6, 8)])
    assert [(r["sku"], r["title"], r["price"], r["in_stock"], r["maker"]) for r in records] == [
        ("T-40", "Easel", "24.00", True, "Easelers Ltd"),
        ("T-60", "Gouge", "26.00", True, None),
        ("T-80", "Iron", None, True, "Ironers Ltd"),
    ]
    assert "warehouse" not in text
    assert "likes" not in text


def test_the_draft_is_tried_on_pages_that_it_was_not_learned_from():
    assert "Learned from 6 pages. It reads 2 of 2" in " ".join(
        learned([*map(item, range(8))])[0].split()
    )
    text, _ = learned([*map(item, range(9))])
    assert "Learned from 6 pages.\nIt reads 2 of 3 other pages.\nIt then learned" in text


def test_what_is_left_out_is_named_with_the_reason():
    text, records = learned([page("<h1>Drill</h1><p class=price>£5.00 – £9.00</p>")])
    assert records == [{"title": "Drill"}]
    assert "price is left out: the page shows a range of prices" in text


def marked_up(**product):
    item = {"@context": "https://schema.org", "@type": "Product", "name": "Fan", **product}
    script = f'<script type="application/ld+json">{json.dumps(item)}</script>'
    return page(f"{script}<h1>Fan</h1><div><span class=price>$40.00</span></div>")


@pytest.mark.parametrize(
    "example", [{"sku": "F-771"}, {"price": "40"}, {"in_stock": "true"}, {"title": "FAN"}]
)
def test_a_right_example_takes_nothing_away(example):
    offers = {"price": "40.00", "priceCurrency": "USD", "availability": "InStock"}
    fan = marked_up(sku="F-771", offers=offers)
    assert learned([fan], **example)[1] == learned([fan])[1] != []


@pytest.mark.parametrize("shown", ["<del>£125.00</del>", "£<i>1</i> <i>2</i> <i>5</i>"])
def test_an_example_that_cannot_be_used_costs_no_other_field(shown):
    text, records = learned([page(f"<h1>Fan</h1><p class=price>{shown}</p>")], price="125")
    assert (records[0]["title"], "price" in records[0]) == ("Fan", False)
    assert "price is left out" in text or "example of price is not used" in text


def test_an_example_on_one_page_is_read_on_the_others():
    _, records = learned([item(0), item(1), item(3)], producer="Bellowsers Ltd")
    assert [record["producer"] for record in records] == [f"{NAMES[n]}ers Ltd" for n in (0, 1, 3)]


def test_variants_become_records_and_junk_is_left_out():
    prices = {"F-S": "40.00", "F-L": "55.00"}
    offers = [{"sku": sku, "price": price, "priceCurrency": "USD"} for sku, price in prices.items()]
    _, records = learned([marked_up(offers=offers, brand="$brandName")])
    assert {record["sku"]: record["price"] for record in records} == prices
    assert "brand" not in records[0]


def test_a_summary_of_the_offers_is_no_variant():
    offers = [{"sku": f"F-{n}", "price": f"{n}0.00", "priceCurrency": "USD"} for n in (4, 5)]
    _, records = learned([marked_up(offers=[{"lowPrice": "40", "highPrice": "50"}, *offers])])
    assert [record["sku"] for record in records] == ["F-4", "F-5"]


def test_variants_without_codes_go_by_their_addresses():
    prices = {f"https://shop.example/a?variant={n}": f"{n}0.00" for n in (4, 5)}
    offers = [{"url": url, "price": price, "priceCurrency": "USD"} for url, price in prices.items()]
    _, records = learned([marked_up(offers=offers)])
    assert {record["url"]: record["price"] for record in records} == prices


def woocommerce(n, variations=None, suffix=""):
    shown = f"<b class=amount>£{n}0.00</b>"
    form = "<button>Add to basket</button>"
    if variations is not None:
        shown += f" – <b class=amount>£{n}5.00</b>"
        data = json.dumps(variations)
        form = f"<form class=variations_form data-product_variations='{data}'>{form}</form>"
    body = (
        f"<div class=product-type-{'simple' if variations is None else 'variable'}>"
        f"<h1>{NAMES[n]}</h1><p class=price>{shown}{suffix}</p>{form}"
        f"<p>SKU: <b>T-{n}0</b></p></div>"
    )
    return page(body, path=f"/tool/{n}")


def variations(n, has_codes=True):
    return [
        {"variation_id": n * 10 + k, "sku": f"T-{n}0" + f"-{k}" * has_codes}
        | {"display_price": n * 10 + k, "attributes": {"size": f"{k} mm"}}
        for k in (0, 5)
    ]


def test_variations_that_share_a_code_are_told_apart_and_keep_the_pages_tax():
    net = " <small>ex. VAT</small>"
    pages = [woocommerce(1, None, net), woocommerce(2, variations(2, False), net)]
    _, records = learned(pages)
    assert [(r["id"], r["price"], r["price_tax"]) for r in records] == [
        ("T-10", "10.00", "net"),
        ("20", "20.00", "net"),
        ("25", "25.00", "net"),
    ]


def test_variations_without_any_code_are_records_too():
    bare = [one | {"sku": ""} for one in variations(2)]
    _, records = learned([woocommerce(2, bare)])
    assert [(r["id"], r["sku"], r["price"]) for r in records] == [
        ("20", None, "20.00"),
        ("25", None, "25.00"),
    ]


def test_a_product_whose_variations_load_later_is_refused_and_not_left_unpriced():
    pages = [woocommerce(1), woocommerce(2, variations(2)), woocommerce(3)]
    with pytest.raises(AssertionError, match="Violation"):
        learned(pages, [woocommerce(4, False)])
    assert len(learned(pages)[1]) == 4


def test_a_price_that_was_not_recognised_is_not_ignored():
    odd = page("<main><h1>Jig</h1><p class=offer>£35.00</p><p><b>SKU:</b> T-90</p></main>")
    found = draft(sort_saved([odd, *map(item, (0, 2, 3, 5))]), {}, {})
    assert ".offer" not in found.made.page.get("ignore", ())
    assert any("It refuses 1 page" in note for note in found.made.notes)


@pytest.mark.parametrize(
    "pager",
    [
        "<a href=?p={back}>Poprzednia</a> <a href=?p={on}>Następna »</a>",
        "<a href=?p={back}>‹</a> <b>{here}</b> <a href=?p={on}>{on}</a> <a href=?p=9>»</a>",
        "<li><a href=?p={back}>{back}</a><li class=active><a href=#>{here}</a>"
        "<li><a href=?p={on}>{on}</a>",
        "<a class=prevnext href=?p={back}>Previous</a> <a class=prevnext href=?p={on}>Next</a>",
        "<a href=?p={back}><i class=icon-prev></i></a> <a href=?p={on}><i class=icon-next></i></a>",
        "<a href=?p={back}><img alt=Zurück></a> <a href=?p={on}><img alt=Weiter></a>",
    ],
)
def test_a_next_link_holds_on_later_pages(pager):
    def listing(n):
        links = pager.format(back=n - 1, here=n, on=n + 1)
        decoy = "<div class=carousel><a class=next href=/slide/2>Next</a></div>"
        return Document(page(f"{decoy}<ul class=pagination>{links}</ul>", path=f"/all?p={n}"))

    terms = Listing(start="/", next=find_next([listing(2)]))
    assert ListingPage(terms, listing(5)).next == "https://shop.example/all?p=6"


def test_a_last_page_has_no_next_link():
    html = (
        "<ul class=pager><a href=?p=1>«</a> <a href=?p=2>2</a> <b>3</b> <a href=# class=next>»</a>"
    )
    assert find_next([Document(page(html, path="/all?p=3"))]) is None


def site(path):
    """A home page, and three categories of three tools, two to a page."""
    menu = "".join(f"<li><a href=/category/{n}>Group {n}</a>" for n in range(3))
    menu = f"<nav><ul>{menu}</ul><a href=/cart>Cart</a></nav>"
    if path.startswith("/tool/"):
        return item([name.lower() for name in NAMES].index(path[6:]), "item")
    if path == "/":
        return page(f"{menu}<h1>Welcome</h1>", path=path, role="listing")
    first = 3 * int(path[10])
    cards = "".join(
        f"<li class=card><h3><a href=/tool/{NAMES[n].lower()}>{NAMES[n]}</a></h3>"
        f"{f'<b>£{n + 20}.00</b>' if n < 8 else ''} <a href=/?add-to-cart={n}>Buy</a>"
        for n in ([first + 2] if "?" in path else [first, first + 1])
    )
    following = "" if "?" in path else f"<a rel=next href={path}?page=2>More</a>"
    body = (
        f"{menu}<main><h1>Tools</h1><p class=count>3 products</p><ul>{cards}</ul>{following}</main>"
    )
    return page(body, path=path, role="listing")


def test_a_page_that_is_no_listing_and_no_product_is_an_error():
    login = page("<h1>Sign in to our shop</h1>" + "<p>Type your name.</p>" * 99, role="listing")
    with pytest.raises(UserError, match="shows no cards of products"):
        draft(asyncio.run(explore(login, None)), {}, {})


@pytest.mark.parametrize("start", ["/", "/category/0"])
def test_a_site_is_learned_from_few_pages_with_its_categories(start):
    asked = []

    async def fetch(url, role):
        asked.append(url)
        return site(url.removeprefix("https://shop.example"))

    made = draft(asyncio.run(explore(site(start), fetch)), {}, {}).made
    assert made.listing == {
        "start": [f"/category/{n}" for n in range(3)],
        "items": ".card h3 a",
        "next": "a[rel~=next]",
        "total": ".count",
    }
    assert made.witnesses["price"] == "its card"
    assert len(set(asked)) == len(asked) <= 2 * LISTING_PAGES + CATEGORY_PAGES + ITEM_PAGES
    assert not any("cart" in url for url in asked)


def test_a_choice_of_sizes_that_is_not_read_is_named():
    form = "<form id=add-to-cart><select name=size><option>S<option>M</select></form>"
    text, _ = learned([page(f"<h1>Shirt</h1><p class=price>£5.00</p>{form}")])
    assert "Only the variant shown is read." in text
