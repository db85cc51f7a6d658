"""How long a paste takes in an analyst's second month: python benchmarks/desk.py [REGISTERS]"""

import os
import sys
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from io import BytesIO
from statistics import median
from tempfile import TemporaryDirectory

from ekwscraper.desk import intake
from ekwscraper.sandbox.viewer import BANKS, invent, render
from ekwscraper.store import open_store
from ekwscraper.web.app import create_app


def main(count: int) -> None:
    registers, now = [invent(seed) for seed in range(count)], datetime.now(UTC)
    with open_store() as store:
        last_month = (render(register, now - timedelta(31)) for register in registers)
        intake.receive(store, [intake.pasted(h) for pages in last_month for h in pages.values()])
        client = create_app(store).test_client()
        client.environ_base["HTTP_ORIGIN"] = "http://localhost"
        file = BytesIO("\n".join(register.number for register in registers).encode()), "list.txt"
        url = client.post("/desk/", data={"file": file, "regon": BANKS[0].regon}).location

        def spent(method: str, path: str, **form: str) -> float:
            began = time.process_time()
            assert client.open(url + path, method=method, data=form).status_code == 200
            return (time.process_time() - began) * 1000

        times = [
            spent("POST", "/paste", html=html, expected=register.number)
            for register in registers
            for html in render(register, now).values()
        ]
        tenth = len(times) // 10
        print(f"{len(times)} pastes, in ms of processor time; the slowest {max(times):.0f}")
        print(f"median: first tenth {median(times[:tenth]):.0f}, last {median(times[-tenth:]):.0f}")
        print(f"the list {spent('GET', ''):.0f}, its workbook {spent('GET', '/workbook'):.0f}")
        runs = list(store.runs("ekw"))
        print("runs:", dict(Counter(str(run.verdict) for run in runs)))
        print("findings:", dict(Counter(f.check for run in runs for f in run.findings)))


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.pop("EKWSCRAPER_STORE", None)
        os.environ["EKWSCRAPER_HOME"] = home
        main(int(sys.argv[1]) if sys.argv[1:] else 300)
