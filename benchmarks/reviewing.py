"""The review page's requests on a batch of 50,000 reports: python benchmarks/reviewing.py DATA"""

import csv
import io
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import httpx
from command import timed
from load import server
from tasks import TESTS

from hanmed.formats.reading import Source

RECORDS = 50_000


def main(data: Path, scratch: Path) -> None:
    texts = islice(cycle(document.text for document in Source([data / path for path in TESTS["tumor"]])), RECORDS)
    csv.writer(table := io.StringIO()).writerows([("住院号", "报告"), *enumerate(texts)])
    with server("tumor", scratch) as (process, port):
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}/review/batches", timeout=600, trust_env=False)

        def ask(method: str, path: str, body: object = None) -> httpx.Response:
            return client.request(method, f"/1{path}", json=body).raise_for_status()

        def extract() -> None:
            files = {"files": ("reports.csv", table.getvalue().encode())}
            client.post(str(client.base_url).rstrip("/"), data={"model": "tumor"}, files=files).raise_for_status()
            while ask("GET", "").json()["state"] == "running":
                time.sleep(0.4)

        def accept() -> None:
            ask("PUT", "/records/40000", ask("GET", "/records/40000").json() | {"reviewed": True})

        seconds = {
            "Upload and extract": timed(extract, 1),
            "The first page": timed(lambda: ask("POST", "/page", {"show": "open"})),
            "A page near the end": timed(lambda: ask("POST", "/page", {"show": "open", "past": RECORDS - 500})),
            "Open and accept a record": timed(accept),
            "A search that finds nothing": timed(lambda: ask("POST", "/page", {"search": "没有这句话"})),
            "The summary": timed(lambda: ask("GET", "/charts")),
            "The Excel download": timed(lambda: ask("GET", "/download/results.xlsx"), 1),
            "Delete": timed(lambda: ask("DELETE", ""), 1),
        }
        print("| Action | Seconds |\n|---|---|", *(f"| {key} | {own:.3f} |" for key, own in seconds.items()), sep="\n")
        print(f"\nThe server then holds {process.memory_info().rss / 2**20:.0f} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
