"""A supplier's catalogue that changes from day to day, and lies on request.

shop = Shop(items=48)
with serving(shop) as server:
    shop.set(day=1, fault="cents")                # by name
    shop.set(fault=rewrite("In stock", "Ready"))  # or any function of shop and request
"""

from ekwscraper.sandbox.shop.faults import BENIGN, LIES, TRANSPORT, Fault, rewrite, some_items
from ekwscraper.sandbox.shop.site import Shop

__all__ = ["BENIGN", "LIES", "TRANSPORT", "Fault", "Shop", "rewrite", "some_items"]
