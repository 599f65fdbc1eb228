"""Whether each interface uses every core as well as separate one-thread processes do."""

import csv
import io
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pandas as pd
from command import extract, timed, write_records
from load import server

import hanmed
from hanmed.tagging.threads import available_cores


def page_client(port: int) -> httpx.Client:
    return httpx.Client(base_url=f"http://127.0.0.1:{port}/review/batches", timeout=600, trust_env=False)


def upload(client: httpx.Client, name: str, texts: list[str]) -> float:
    """Seconds from the upload of a CSV file to its last record, asking as often as the page does."""
    csv.writer(table := io.StringIO()).writerows(
        [("住院号", "text"), *((n // 3 + 1, own) for n, own in enumerate(texts))]
    )
    files = {"files": ("reports.csv", table.getvalue().encode())}

    def job() -> None:
        batch = client.post(str(client.base_url).rstrip("/"), data={"model": name}, files=files).json()["id"]
        while client.get(f"/{batch}").json()["state"] == "running":
            time.sleep(0.4)

    return timed(job, repeats=1)


def shares(name: str, texts: list[str], command: float, scratch: Path) -> dict[str, str]:
    """`command` is the seconds that the command takes for these texts on every core."""
    cores = available_cores()

    def alone(part: Path) -> float:
        return extract(name, part, "-o", part.with_suffix(".out.jsonl"), "--threads", 1).seconds

    parts = [write_records(scratch / f"part-{core}.jsonl", texts[core::cores]) for core in range(cores)]
    with ThreadPoolExecutor(cores) as pool:
        separate = max(pool.map(alone, parts))
    one_core = alone(write_records(scratch / "in.jsonl", texts))
    seconds = {
        "the command": command,
        "`pipe`": timed(lambda: sum(1 for _ in hanmed.load(name).pipe(texts)), repeats=1),
        "pandas": timed(lambda: hanmed.frames.extract(pd.DataFrame({"text": texts}), name), repeats=1),
    }
    with server(name, scratch / f"page-{name}") as (_, port):
        seconds["the page"] = upload(page_client(port), name, texts)
    row = {f"{cores} cores against one": f"{one_core / command:.2f}"}
    return row | {f"Against {cores} separate processes: {key}": f"{separate / own:.0%}" for key, own in seconds.items()}
