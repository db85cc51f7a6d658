"""A shop that draws everything with JavaScript: a list that grows as it is scrolled, and prices."""

import json
from typing import Any

from ekwscraper.sandbox.server import Reply, Request
from ekwscraper.sandbox.shop import pages, stock

BATCH = 8
SHELL = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Script shop</title>
<link rel="stylesheet" href="/static/shop.css"></head>
<body><header><img src="/static/logo.png" alt=""><a href="/catalog">Script shop</a></header>
<main id="app"></main><script src="/static/app.js"></script></body></html>
"""
SCRIPT = """
const app = document.getElementById("app");
const ask = async path => (await fetch(path)).json();
const add = (parent, tag, className, textContent = "") =>
    parent.appendChild(Object.assign(document.createElement(tag), {className, textContent}));

async function listing() {
    const total = add(app, "p", "total"), grid = add(app, "div", "grid");
    const end = add(app, "p", "end", "Loading…");
    const watch = new IntersectionObserver(async ([seen]) => {
        if (!seen.isIntersecting) return;
        watch.disconnect();
        const batch = await ask(`/api/products?offset=${grid.children.length}`);
        total.textContent = `${batch.total} products`;
        for (const product of batch.products) {
            const card = add(grid, "div", "card");
            card.style.height = "120px";
            add(card, "a", "card-link", product.title).href = product.path;
            add(card, "span", "card-price", product.price);
            card.dataset.revision = product.revision;
        }
        grid.children.length < batch.total ? watch.observe(end) : end.remove();
    });
    watch.observe(end);
}

async function item() {
    const product = await ask(`/api${location.pathname}`), article = add(app, "article", "product");
    add(article, "h1", "title", product.title);
    add(add(article, "p", ""), "span", "sku", product.sku);
    add(add(article, "p", ""), "span", "price", product.price);
    add(article, "p", "stock", product.in_stock ? "In stock" : "Out of stock");
}

location.pathname == "/catalog" ? listing() : item();
"""


class ScriptShop:
    def __init__(self, items: int = 48, seed: int = 1, day: int = 0) -> None:
        self.products = stock.products_on(day, items, seed)
        self.script = SCRIPT

    def truth(self) -> list[dict[str, Any]]:
        """What a right export holds, in the order of the keys."""
        return [
            {
                "sku": p.sku,
                "title": p.title,
                "price": f"{p.price // 100}.{p.price % 100:02}",
                "in_stock": p.in_stock,
                "currency": "EUR",
            }
            for p in self.products
        ]

    def __call__(self, request: Request) -> Reply:
        path = request.path
        if path == "/static/app.js":
            cached = {"Cache-Control": "max-age=3600"}
            return Reply(self.script, 200, "text/javascript; charset=utf-8", cached)
        if path == "/api/products":
            offset = request.query.get("offset", "")
            start = int(offset) if offset.isdecimal() else 0
            batch = [_shown(product) for product in self.products[start : start + BATCH]]
            return _json({"total": len(self.products), "products": batch})
        product = next((p for p in self.products if p.path == path.removeprefix("/api")), None)
        if product and path.startswith("/api"):
            return _json(_shown(product))
        return Reply(SHELL) if product or path == "/catalog" else Reply("Not found", 404)


def _shown(product: stock.Product) -> dict[str, Any]:
    return {
        "sku": product.sku,
        "path": product.path,
        "title": product.title,
        "price": pages.money(product.price),
        "in_stock": product.in_stock,
        "revision": f"r{product.changed_on}",
    }


def _json(content: object) -> Reply:
    return Reply(json.dumps(content), content_type="application/json")
