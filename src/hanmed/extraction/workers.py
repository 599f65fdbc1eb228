"""Other processes for a big job, since the rules run in Python and threads cannot share that among the cores.

A worker is a plain child that runs one function of ours. Unlike those of multiprocessing it never imports the caller's
script, so it needs no main guard and works in a notebook. It ends when its input does, however its parent ended.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Kept = TypeVar("Kept")
Result = TypeVar("Result")

_AHEAD = 3  # items that wait for each worker, so that it is never idle while its parent works on one
_START = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from {} import serve; serve()"
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_FAILURES = (OSError, EOFError, ValueError, pickle.UnpicklingError)


def can_start() -> bool:
    """A frozen or embedding program would start itself again, and not Python."""
    name = os.path.basename(sys.executable or "").lower()  # noqa: PTH119
    return name.startswith(("python", "pypy")) and not getattr(sys, "frozen", False)


def serve() -> None:
    """In a worker: makes its function, says so, and answers each item. Threads keep both pipes moving meanwhile."""
    source, sink = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not get among the results
    items: SimpleQueue[Any] = SimpleQueue()

    def receive() -> None:
        with suppress(*_FAILURES):
            while True:
                items.put(pickle.load(source))
        os._exit(0)

    def send(content: bytes) -> None:
        sink.write(content)
        sink.flush()

    Thread(target=receive, daemon=True).start()
    try:
        work, sender = items.get()(), ThreadPoolExecutor(1)
        gc.freeze()
        sender.submit(send, pickle.dumps(None))
        while True:
            sender.submit(send, pickle.dumps(work(items.get()), pickle.HIGHEST_PROTOCOL))
    finally:
        os._exit(1)  # its parent does the item again, and so raises the error itself


class _Worker(Generic[Item, Result]):
    def __init__(self, make: Callable[[], Callable[[Item], Result]]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START.format(__name__)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a traceback may quote a record
            env=os.environ | _ONE_THREAD,
            # Ctrl-C is for the parent alone.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._sender.submit(self._send, sys.path)
        self._ready = self.submit(make)
        self._asked: deque[Future[Any]] = deque()

    def _send(self, value: object) -> None:
        assert self._process.stdin
        try:
            self._process.stdin.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
            self._process.stdin.flush()
        except BaseException:
            self._process.kill()  # or its answer would be awaited for ever
            raise

    def submit(self, item: object) -> Future[Any]:
        assert self._process.stdout
        self._sender.submit(self._send, item)
        return self._receiver.submit(pickle.load, self._process.stdout)

    @property
    def is_ready(self) -> bool:
        return self._ready.done() and not self._ready.exception() and self._process.poll() is None

    @property
    def waiting(self) -> int:
        while self._asked and self._asked[0].done():
            self._asked.popleft()
        return len(self._asked)

    def ask(self, item: Item) -> Future[Result]:
        self._asked.append(self.submit(item))
        return self._asked[-1]

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for threads, pipe in ((self._sender, self._process.stdin), (self._receiver, self._process.stdout)):
            threads.shutdown(cancel_futures=True)
            with suppress(OSError):
                assert pipe
                pipe.close()


class Workers(Generic[Item, Result]):
    """Each calls `make`, which must be picklable, for the function that it then applies to items."""

    def __init__(self, make: Callable[[], Callable[[Item], Result]]) -> None:
        self._make = make
        self._workers: list[_Worker[Item, Result]] = []

    def start(self, count: int) -> None:
        with suppress(OSError):  # the system allows no more, so the job goes on with those that it has
            while len(self._workers) < count:
                self._workers.append(_Worker(self._make))

    @property
    def is_ready(self) -> bool:
        return any(worker.is_ready for worker in self._workers)

    def close(self) -> None:
        while self._workers:
            self._workers.pop().close()

    def _least_busy(self) -> _Worker[Item, Result] | None:
        free = (worker for worker in self._workers if worker.waiting < _AHEAD and worker.is_ready)
        return min(free, key=lambda worker: worker.waiting, default=None)

    def map(self, items: Iterable[tuple[Kept, Item]], here: Callable[[Item], Result]) -> Iterator[tuple[Kept, Result]]:
        """Each item's result in order, beside what was kept here of it.

        `here` takes the items that no worker is free for, and those that one failed at or died over.
        """
        begun: deque[tuple[Kept, Item, Future[Result]]] = deque()

        def finished() -> tuple[Kept, Result]:
            kept, item, future = begun.popleft()
            return kept, here(item) if future.exception() else future.result()

        for kept, item in items:
            worker = self._least_busy()
            future = worker.ask(item) if worker else Future[Result]()
            if not worker:
                future.set_result(here(item))
            begun.append((kept, item, future))
            while begun and (begun[0][2].done() or len(begun) > (_AHEAD + 2) * (len(self._workers) + 1)):
                yield finished()
        while begun:
            yield finished()
