"""Serves the shop until Ctrl-C: python -m ekwscraper.sandbox.shop --day 1 --fault cents"""

import argparse
import sys
import time
from contextlib import suppress

from ekwscraper.sandbox.server import serving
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
try:
    with serving(shop, options.port) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        while True:
            time.sleep(60)
except OSError as error:
    sys.exit(f"Cannot listen on port {options.port}: {error.strerror}. Choose another with --port.")
