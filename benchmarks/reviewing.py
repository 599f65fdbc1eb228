"""The review page's requests on a batch of 50,000 reports: python benchmarks/reviewing.py DATA"""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import httpx
from command import extract, timed, write_records
from load import server
from scaling import page_client, upload
from tasks import TESTS

from hanmed.core.legibility import fault_of
from hanmed.formats.reading import Source

RECORDS = 50_000


def main(data: Path, scratch: Path) -> None:
    texts = list(islice(cycle(document.text for document in Source([data / TESTS["tumor"][0]])), RECORDS))
    with server("tumor", scratch) as (process, port):
        client = page_client(port)

        def ask(method: str, path: str, body: object = None) -> httpx.Response:
            return client.request(method, f"/1{path}", json=body).raise_for_status()

        def accept() -> None:
            ask("PUT", "/records/40000", ask("GET", "/records/40000").json() | {"reviewed": True})

        seconds = {
            "Upload to last record": upload(client, "tumor", texts),
            "The first page": timed(lambda: ask("POST", "/page", {"show": "open"})),
            "A page near the end": timed(lambda: ask("POST", "/page", {"show": "open", "past": RECORDS - 500})),
            "Open and accept a record": timed(accept),
            "A search that finds nothing": timed(lambda: ask("POST", "/page", {"search": "没有这句话"})),
            "A filter by organ": timed(lambda: ask("POST", "/page", {"bars": {"PRIMARY_SITE": "肾"}})),
            "A patient's merged cards": timed(lambda: ask("GET", "/records/40000/patient")),
            "The summary": timed(lambda: ask("GET", "/charts")),
            "The Excel download": timed(lambda: ask("GET", "/download/results.xlsx"), 1),
            "Delete": timed(lambda: ask("DELETE", ""), 1),
        }
        print("| Action | Seconds |\n|---|---|", *(f"| {key} | {own:.3f} |" for key, own in seconds.items()), sep="\n")
        print(f"\nThe server then holds {process.memory_info().rss / 2**20:.0f} MB.")
    texts = [text for text in texts if not fault_of(text, text)]  # which would fail the command
    command = extract("tumor", write_records(scratch / "in.jsonl", texts), "-o", scratch / "out.jsonl").seconds
    share = command * RECORDS / len(texts) / seconds["Upload to last record"]
    print(f"The page has {share:.0%} of the command's throughput.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
