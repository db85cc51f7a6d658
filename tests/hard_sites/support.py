from contextlib import contextmanager

from ekwscraper.config import bundled_files
from ekwscraper.sandbox.server import serving


@contextmanager
def staged(shop):
    """Serves a shop. `shop.meddle(request)` may act first, or answer in its place."""
    shop.meddle = lambda request: None
    with serving(lambda request: shop.meddle(request) or shop(request)) as server:
        shop.url, shop.log = server.url, server.log
        yield shop


def fresh(product, source):
    """The export without its provenance, once it is seen that nothing in it is stale."""
    records = product.export(source)
    assert not [record["_meta"]["key"] for record in records if record["_meta"]["stale"]]
    return [{name: v for name, v in record.items() if name != "_meta"} for record in records]


def redefine(product, source, *edits, more=""):
    text = bundled_files("selectors")[source].read_text(encoding="utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    product.configure(f"selectors/{source}.yaml", text + more)


def asked(shop, start):
    return [request.path for request in shop.log if request.path.startswith(start)]
