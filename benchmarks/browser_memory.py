"""Memory while Chromium draws the sandbox's script shop: python benchmarks/browser_memory.py"""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil
from harness import environment

from ekwscraper.sandbox.script_shop import ScriptShop
from ekwscraper.sandbox.server import Reply, Request, serving

PAGES, STEP, SAMPLE_EVERY = 1000, 200, 10


def megabytes(processes: list[psutil.Process]) -> float:
    """What each has to itself: Chromium's processes share much, which RSS would count often."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().uss
    return total / 2**20


def main() -> None:
    shop, drawn = ScriptShop(PAGES), 0
    samples: dict[int, list[tuple[float, float]]] = defaultdict(list)

    def site(request: Request) -> Reply:
        nonlocal drawn
        if request.path.startswith("/api/item/"):
            if drawn % SAMPLE_EVERY == SAMPLE_EVERY - 1:
                sizes = megabytes([crawl]), megabytes(crawl.children(recursive=True))
                samples[drawn // STEP].append(sizes)
            drawn += 1
        return shop(request)

    with serving(site) as server, tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "ekwscraper", "crawl", "scriptshop", "-arate=1000"]
        env = environment(Path(home)) | {
            name: value for name, value in os.environ.items() if name == "EKWSCRAPER_CHROMIUM"
        }
        crawl = psutil.Popen([*command, f"-abase_url={server.url}"], env=env)
        if code := crawl.wait():
            raise subprocess.CalledProcessError(code, command)
    print("Pages        Crawler, MB  Browser and driver, MB (peaks)")
    for step, sizes in samples.items():
        own, browser = map(max, zip(*sizes, strict=True))
        print(f"{step * STEP + 1:4}-{(step + 1) * STEP:<4} {own:14.0f} {browser:23.0f}")


if __name__ == "__main__":
    main()
