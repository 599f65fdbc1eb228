"""POST /extract and GET /health."""

import asyncio
from collections.abc import Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.openapi.models import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, create_model

from hanmed.core.document import MAX_RECORD_CHARACTERS
from hanmed.core.reasons import Reason
from hanmed.extraction.model import Model
from hanmed.review.shapes import shape
from hanmed.serving.pool import Pool
from hanmed.serving.responses import Failure, Json
from hanmed.version import __version__

MAX_TEXTS = 10_000
TOKEN_SCHEME = {"token": HTTPBearer().model_dump(mode="json", by_alias=True, exclude_none=True)}


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")
    model: Annotated[str, Field(max_length=1000, description="One of the models that /health lists.")]
    texts: Annotated[list[str], Field(max_length=MAX_TEXTS, examples=[["右肺上叶癌，纵隔淋巴结转移。"]])]


class Entity(BaseModel):
    """Offsets count code points, and `end` is exclusive."""

    start: int
    end: int
    label: str
    text: str
    score: float


class Document(BaseModel):
    id: Annotated[str, Field(description="The text's place in the request, from 1.")]
    text: str
    meta: dict[str, Any]
    needs_review: bool
    fields: dict[str, list[str]]
    review_reasons: list[Reason]
    status: Annotated[str | None, Field(description="`unread` from any model, or one of its task's own.")] = None


def _answer_shape(models: Mapping[str, Model]) -> type[BaseModel]:
    """With the attributes and values of every served model's task."""
    schemas = [model.task.schema for model in models.values()]
    attributes = shape("Attributes", (field for schema in schemas for field in schema.all_attributes.values()))
    entity: Any = create_model("Entity", __base__=Entity, attributes=(attributes, ...))
    with_entities = create_model("Document", __base__=Document, entities=(list[entity], ...))
    document: Any = shape("Document", (field for schema in schemas for field in schema.values), with_entities)
    return create_model("Documents", documents=(list[document], ...))


class Health(BaseModel):
    status: str
    version: str
    models: list[str]


def served(models: Mapping[str, Model], name: str) -> Model:
    """A name, or the path that the server was started with, is only ever looked up and never opened."""
    for own, model in models.items():
        if name == own or (model.folder and PurePath(name) == model.folder.path):
            return model
    raise HTTPException(404, f"This server was not started with that model. It has {', '.join(models)}.")


async def _while_connected(connection: Request, work: Coroutine[Any, Any, list[bytes]]) -> list[bytes]:
    """Once a request's body has been read, all that it can still receive is that its client has gone."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(connection.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else []
    finally:
        working.cancel()
        leaving.cancel()


def routes(models: Mapping[str, Model]) -> APIRouter:
    router = APIRouter()
    workers = ThreadPoolExecutor(max(model.threads for model in models.values()))
    pools = {model: Pool(model, workers) for model in models.values()}

    @router.get("/health")
    async def health() -> Health:
        return Health(status="ok", version=__version__, models=list(models))

    @router.post(
        "/extract",
        response_model=_answer_shape(models),
        responses={status: {"model": Failure} for status in (400, 401, 403, 404, 413, 422)},
        openapi_extra={"security": [{"token": []}, {}]},
    )
    async def extract(request: Texts, connection: Request) -> Json:
        """A document for each text, in order."""
        pool = pools[served(models, request.model)]
        if max(map(len, request.texts), default=0) > MAX_RECORD_CHARACTERS:
            raise HTTPException(413, f"A text is over {MAX_RECORD_CHARACTERS:,} characters. Split it into its reports.")
        lines = await _while_connected(connection, pool.extract(request.texts))
        return Json(b'{"documents": [%b]}' % b", ".join(lines))

    return router
