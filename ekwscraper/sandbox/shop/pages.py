"""The shop's markup when it is honest."""

from datetime import date, timedelta
from html import escape

from ekwscraper.sandbox.shop.stock import BRANDS, GOODS, Product

PAGE_SIZE = 24
DAY_ZERO = date(2025, 1, 1)


def money(cents: int) -> str:
    return f"{cents // 100:,}".replace(",", ".") + f",{cents % 100:02} €"


def listing(products: list[Product], number: int) -> str:
    cards = "".join(
        f'<div class="card" data-sku="{p.sku}"><a class="card-link" href="{p.path}">'
        f'{escape(p.title)}</a>\n  <span class="card-price">{money(p.price)}</span></div>\n'
        for p in products[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    )
    link = f'<a class="next" rel="next" href="/catalog?page={number + 1}">Next</a>'
    return _page(
        f"Catalogue, page {number}",
        f'<h1>Catalogue</h1>\n<p class="total">{len(products)} products</p>\n'
        f'<div class="grid">\n{cards}</div>\n{link if number * PAGE_SIZE < len(products) else ""}',
    )


def item(p: Product) -> str:
    old = f' <del class="price-old">{money(p.old_price)}</del>' if p.old_price else ""
    specs = "".join(f"  <tr><th>{name}</th><td>{n}</td></tr>\n" for name, n in p.specs.items())
    offers = "".join(
        f'  <tr class="offer"><td>{escape(seller)}</td>'
        f"<td>{money(price)}</td><td>{money(shipping)}</td></tr>\n"
        for seller, price, shipping in p.offers
    )
    about = f'<div class="description">{escape(p.description)}</div>\n' if p.description else ""
    return _page(
        escape(p.title),
        f'<article class="product">\n<h1 class="product-title">\n  {escape(p.title)}\n</h1>\n'
        f'<p>SKU: <span class="sku">{p.sku}</span></p>\n'
        f'<div class="price-box"><span class="price">{money(p.price)}</span>{old}</div>\n'
        f'<p class="stock">\n  {"In stock" if p.in_stock else "Out of stock"}\n</p>\n'
        f'<table class="characteristics"><tbody>\n{specs}</tbody></table>\n'
        '<section class="offers"><table><thead><tr><th>Seller</th><th>Price</th><th>Shipping</th>'
        f"</tr></thead><tbody>\n{offers}</tbody></table></section>\n{about}</article>",
    )


def sitemap(products: list[Product], origin: str) -> str:
    entries = "".join(
        f"<url><loc>{origin}{p.path}</loc>"
        f"<lastmod>{DAY_ZERO + timedelta(p.changed_on)}</lastmod></url>\n"
        for p in products
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</urlset>\n'
    )


def _page(title: str, main: str) -> str:
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n<title>{title}</title>'
        '</head>\n<body>\n<header><a class="logo" href="/catalog">Shop</a>\n'
        f'<nav><ul class="menu">\n{_links(GOODS)}</ul></nav></header>\n<main>\n{main}\n</main>\n'
        f'<footer><ul class="links">\n{_links(BRANDS)}</ul></footer>\n</body></html>\n'
    )


def _links(names: tuple[str, ...]) -> str:
    return "".join(
        f'  <li class="nav-item css-5f3a9c01"><a class="nav-link" href="/catalog#{number}">'
        f"<span>{name}</span></a></li>\n"
        for number, name in enumerate(names)
    )
