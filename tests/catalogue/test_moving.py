"""A shop that changes between two pages of its listing."""

from ekwscraper.sandbox.server import Reply, serving
from ekwscraper.sandbox.shop import Shop
from ekwscraper.sandbox.shop.stock import products_on


def test_no_item_slips_between_pages_while_the_total_stays_the_same(product):
    def site(request):
        if request.query.get("page") == "2" and swaps:
            out, into = swaps.pop()
            del shop.products[out]
            shop.products.insert(into, spare.pop())
        return Reply(status=404) if request.path == "/robots.txt" else shop(request)

    shop, swaps, spare = Shop(items=28), [], products_on(0, 30, 1)[28:]
    with serving(site) as server:
        assert product.crawl("shop", server.url).code == 0
        # One item moves back onto the first page; then one moves on, and is met twice.
        for swap in (3, 27), (26, 0):
            swaps.append(swap)
            assert product.crawl("shop", server.url).code == 0
            exported = {record["sku"] for record in product.export("shop")}
            assert exported >= {item.sku for item in shop.products}


def test_no_row_slips_between_the_pages_that_hold_the_records(product):
    def site(request):
        if request.path != "/rows":
            return Reply(status=404)
        number = int(request.query.get("page", 1))
        if number == 2 and going:
            rows.remove(going.pop())
        shown = "".join(f"<p><b>{row}</b></p>" for row in rows[3 * number - 3 : 3 * number])
        more = f"<a rel=next href=/rows?page={number + 1}>Next</a>"
        return Reply(f"<html>{shown}{more if rows[3 * number :] else '<hr>'}</html>")

    rows, going = [*"abcdefgh"], []
    listing = "listing: {start: /rows, next: a, last: hr}"
    product.configure(
        "selectors/rows.yaml", f"key: n\n{listing}\npage: {{each: p, fields: {{n: b}}}}"
    )
    with serving(site) as server:
        assert product.crawl("rows", server.url).code == 0
        going.append("a")
        assert product.crawl("rows", server.url).code == 0
    assert {record["n"] for record in product.export("rows")} >= {*rows}
