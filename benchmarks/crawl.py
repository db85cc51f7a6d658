"""A first crawl of the shop, and the next day's, against a plain Scrapy spider."""

from collections import defaultdict
from urllib.parse import urlsplit

from harness import (
    ROUNDS,
    Cost,
    crawl,
    options,
    plain,
    require_same_records,
    shop,
    typical,
    workplace,
)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--log-level", default="WARNING", help="the plain spider's")
    given = parser.parse_args()
    with workplace(given.server) as folder:
        port = 0
        for day, title in enumerate(["first crawl", "next day's crawl"]):
            costs: dict[str, list[Cost]] = defaultdict(list)
            # On the same port, or the stored pages' URLs would be another site's.
            with shop(given.server, given.items, day, port) as url:
                port = urlsplit(url).port or 0
                for home in (folder / f"home{n}" for n in range(ROUNDS)):
                    costs["plain"].append(plain(home, url, given.log_level))
                    costs["ours"].append(crawl(home, url))
            theirs, ours = typical(costs["plain"]), typical(costs["ours"])
            print(f"{title}: the same {require_same_records(home):,} records")
            print(f"  plain spider {theirs}\n  ekwscraper   {ours}")
            speed, memory = theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes
            print(f"  {speed:.2f} times its speed, {memory:.2f} times its memory", flush=True)


if __name__ == "__main__":
    main()
