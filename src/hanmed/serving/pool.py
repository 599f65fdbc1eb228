"""Shares the cores among requests. Small ones that wait together are decoded together, which is much cheaper."""

import asyncio
import copy
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from hanmed.core.document import Document
from hanmed.extraction.model import Model
from hanmed.formats.values import encoded

_TURN = 8000  # characters


class _Part(NamedTuple):
    documents: list[Document]
    cost: int
    answer: asyncio.Future[list[bytes]]


def _split(texts: Sequence[str]) -> Iterator[tuple[list[Document], int]]:
    documents, cost = [], 0
    for number, text in enumerate(texts, 1):
        documents.append(Document(text, id=str(number)))
        cost += len(text) + 20
        if cost >= _TURN or number == len(texts):
            yield documents, cost
            documents, cost = [], 0


class Pool:
    """For one model. A result never depends on its neighbours, so sharing a turn changes none."""

    def __init__(self, model: Model, workers: ThreadPoolExecutor) -> None:
        self._model, self._workers = copy.copy(model), workers
        self._model.threads, self._idle = 1, model.threads
        self._lanes = model.threads
        self._waiting: deque[_Part] = deque()
        self._serving: set[asyncio.Task[None]] = set()

    async def extract(self, texts: Sequence[str]) -> list[bytes]:
        """Each text's document as JSON. A large request queues only a little at a time, so it delays no other."""
        loop = asyncio.get_running_loop()
        answers: list[asyncio.Future[list[bytes]]] = []
        for documents, cost in _split(texts):
            answers.append(loop.create_future())
            self._waiting.append(_Part(documents, cost, answers[-1]))
            if self._idle:
                self._idle -= 1
                self._serving.add(task := loop.create_task(self._serve()))
                task.add_done_callback(self._serving.discard)
            if len(answers) > self._lanes:
                await answers[-1 - self._lanes]
        return [line for answer in answers for line in await answer]

    async def _serve(self) -> None:
        while self._waiting:
            turn, cost = [], 0
            while self._waiting and cost < _TURN:
                turn.append(self._waiting.popleft())
                cost += turn[-1].cost
            work = asyncio.wrap_future(self._workers.submit(self._run, turn))
            await asyncio.wait([work])
            for number, part in enumerate(turn):
                if part.answer.cancelled():
                    continue
                if error := work.exception():
                    part.answer.set_exception(error)
                else:
                    part.answer.set_result(work.result()[number])
        self._idle += 1

    def _run(self, turn: list[_Part]) -> list[list[bytes]]:
        results = self._model.pipe(document for part in turn for document in part.documents)
        return [[encoded(next(results).to_dict()) for _ in part.documents] for part in turn]
