"""Serves the shop until Ctrl-C: python -m ekwscraper.sandbox.shop --day 1 --fault cents"""

import argparse

from ekwscraper.sandbox.server import serve_until_interrupted
from ekwscraper.sandbox.shop import Shop
from ekwscraper.sandbox.shop.faults import FAULTS

parser = argparse.ArgumentParser(description="A supplier's catalogue that lies on request.")
parser.add_argument("--port", type=int, default=8000)
parser.add_argument("--items", type=int, default=48)
parser.add_argument("--day", type=int, default=0)
parser.add_argument("--fault", choices=FAULTS, default="none")
options = parser.parse_args()

shop = Shop(options.items)
shop.set(options.day, options.fault)
serve_until_interrupted(shop, options.port)
