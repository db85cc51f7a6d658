"""Serves one of the hard shops until Ctrl-C: python -m ekwscraper.sandbox scriptshop"""

import argparse
import sys
import time
from contextlib import suppress

from ekwscraper.sandbox.script_shop import ScriptShop
from ekwscraper.sandbox.server import serving
from ekwscraper.sandbox.trade_shop import TradeShop

parser = argparse.ArgumentParser(description="A shop that needs a browser, or a login.")
parser.add_argument("shop", choices=("scriptshop", "tradeshop"))
parser.add_argument("--port", type=int, default=8000)
parser.add_argument("--items", type=int, default=48)
parser.add_argument("--day", type=int, default=0)
options = parser.parse_args()

shop = (ScriptShop if options.shop == "scriptshop" else TradeShop)(options.items, day=options.day)
try:
    with serving(shop, options.port) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        while True:
            time.sleep(60)
except OSError as error:
    sys.exit(f"Cannot listen on port {options.port}: {error.strerror}. Choose another with --port.")
