"""The adaptive throttle against a rate limit that it is not told, beside a crawl that never adapts.

Both crawl a shop of their own for the same time, from 0.5 requests a second. Figures come from the
servers' logs. Usage: python benchmarks/throttle.py [--limit 4] [--seconds 420]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import environment

from ekwscraper.politeness.limits import START_RATE
from ekwscraper.sandbox.server import Reply, Request, serving
from ekwscraper.sandbox.shop import Shop

PENALTY_SECONDS = 2


class Limited:
    """Above `limit` requests in a second, it answers 429 for a while."""

    def __init__(self, limit: int, items: int) -> None:
        self.shop = Shop(items)
        self.recent: deque[float] = deque(maxlen=limit)
        self.closed_until = 0.0
        self.served = self.refused = 0

    def __call__(self, request: Request) -> Reply:
        if len(self.recent) == self.recent.maxlen and request.time - self.recent[0] < 1:
            self.closed_until = request.time + PENALTY_SECONDS
        if request.time < self.closed_until:
            self.refused += 1
            return Reply("Slow down", 429, headers={"Retry-After": str(PENALTY_SECONDS)})
        self.recent.append(request.time)
        self.served += 1
        return self.shop(request)


@contextmanager
def crawling(site: Limited, *arguments: str) -> Iterator[None]:
    with serving(site) as server, tempfile.TemporaryDirectory() as home:
        command = ["ekwscraper", "crawl", "shop", "-a", f"base_url={server.url}", *arguments]
        env = environment(Path(home))
        with subprocess.Popen([sys.executable, "-m", *command], env=env) as crawl:
            try:
                yield
                if crawl.poll() is not None:
                    sys.exit(f"A crawl ended early, with exit code {crawl.returncode}.")
            finally:
                crawl.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=4, help="requests a second")
    parser.add_argument("--seconds", type=int, default=420)
    args = parser.parse_args()
    fixed, adaptive = (Limited(args.limit, args.limit * args.seconds) for _ in range(2))
    with crawling(fixed, "-a", f"rate={START_RATE}"), crawling(adaptive):
        time.sleep(args.seconds)
    for name, site in ("fixed", fixed), ("adaptive", adaptive):
        speed = site.served / args.seconds
        print(f"{name:9}{site.served:6} served ({speed:.2f} a second), {site.refused} refused")
    ratio = adaptive.served / fixed.served
    share = adaptive.refused / (adaptive.served + adaptive.refused)
    print(f"{ratio:.1f}× the throughput, with {share:.2%} of requests refused")
    sys.exit(0 if ratio >= 3 and share < 0.02 else 1)


if __name__ == "__main__":
    main()
