"""What a day's churn in the sandbox's shop costs to refresh: python benchmarks/refresh.py"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import environment

from ekwscraper.sandbox.server import serving
from ekwscraper.sandbox.shop import Shop

ITEMS, DAYS = 480, 3
COMPARED = ("sku", "title", "price", "in_stock")


def main() -> None:
    shop, full = Shop(ITEMS), 0
    with serving(shop) as server, tempfile.TemporaryDirectory() as home:

        def run(*arguments: str) -> str:
            command = [sys.executable, "-m", "ekwscraper", *arguments]
            return subprocess.check_output(command, env=environment(Path(home)), encoding="utf-8")

        for day in range(DAYS + 1):
            shop.set(day)
            run("crawl", "shop", f"-abase_url={server.url}", "-arate=1000", "-amode=incremental")
            export = map(json.loads, run("export", "shop").splitlines())
            got, truth = ([[r[n] for n in COMPARED] for r in rs] for rs in (export, shop.truth()))
            full = full or len(shop.requests)
            share, verdict = len(shop.requests) / full, "exact" if got == truth else "WRONG"
            print(f"day {day}: {len(shop.requests)} requests ({share:.1%}), {verdict}")


if __name__ == "__main__":
    main()
