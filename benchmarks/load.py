"""32 clients against `hanmed serve` on loopback. They share its cores, so they do as little as they can."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import psutil

CLIENTS = 32


class Load(NamedTuple):
    rate: float  # characters a second
    requests: int
    wrong: int  # failures, and answers that differ from the command's
    health: list[float]  # seconds for each check
    megabytes: list[float]  # the server's, every second


@contextmanager
def server(name: str, folder: Path) -> Iterator[tuple[psutil.Process, int]]:
    command = [sys.executable, "-m", "hanmed", "serve", name, "--port", "0", "--folder", str(folder)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield psutil.Process(process.pid), int(process.stderr.readline().split()[1].split(":")[2].strip("/"))
        finally:
            process.terminate()


def _request(line: str, body: bytes = b"") -> bytes:
    head = (
        f"{line} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body


async def _ask(connection: tuple[asyncio.StreamReader, asyncio.StreamWriter], request: bytes) -> bytes:
    reader, writer = connection
    writer.write(request)
    head = await reader.readuntil(b"\r\n\r\n")
    return await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))


def load(name: str, results: Path, scratch: Path, *, texts: int, seconds: float) -> Load:
    """`results` is the command's output, and each request has `texts` of its records."""
    documents = [json.loads(line) for line in results.read_bytes().splitlines()]
    exchanges = []
    for at in range(0, len(documents), texts):
        own = [document | {"id": str(number)} for number, document in enumerate(documents[at : at + texts], 1)]
        body = json.dumps({"model": name, "texts": [document["text"] for document in own]}, ensure_ascii=False)
        answer = json.dumps({"documents": own}, ensure_ascii=False).encode()
        exchanges.append((_request("POST /extract", body.encode()), answer, sum(len(d["text"]) for d in own)))

    async def run(process: psutil.Process, port: int) -> Load:
        connections = [await asyncio.open_connection("127.0.0.1", port) for _ in range(CLIENTS + 1)]
        await _ask(connections[0], _request("GET /health"))
        remaining, started, done, health, megabytes = cycle(exchanges), time.perf_counter(), [], [], []

        async def client(connection: tuple[asyncio.StreamReader, asyncio.StreamWriter]) -> None:
            while time.perf_counter() < started + seconds:
                request, expected, characters = next(remaining)
                done.append((characters, await _ask(connection, request) != expected))

        async def watch() -> None:
            while (asked := time.perf_counter()) < started + seconds - 1:
                await _ask(connections[0], _request("GET /health"))
                health.append(time.perf_counter() - asked)
                megabytes.append(process.memory_info().rss / 2**20)
                await asyncio.sleep(1)

        await asyncio.gather(watch(), *map(client, connections[1:]))
        characters, wrong = map(sum, zip(*done, strict=True))
        return Load(characters / (time.perf_counter() - started), len(done), wrong, health, megabytes)

    with server(name, scratch / "reviews") as running:
        return asyncio.run(run(*running))
