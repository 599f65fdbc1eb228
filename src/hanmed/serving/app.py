"""Puts the server together, and turns every failure into JSON that names its cause."""

import mimetypes
import sqlite3
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from hanmed.core.errors import HanmedError
from hanmed.extraction.model import Model
from hanmed.review.batches import MissingError
from hanmed.review.database import Database
from hanmed.review.intake import Intake
from hanmed.review.records import ConflictError
from hanmed.review.upgrade import upgrade
from hanmed.serving import extraction, responses, reviewing
from hanmed.serving.guard import Guard
from hanmed.serving.responses import Json
from hanmed.version import __version__

PAGE = Path(__file__).parent / "page"
mimetypes.add_type("text/javascript", ".js")  # Windows's registry often says text/plain, which no browser will run


async def _explain(request: Request, error: Exception) -> Json:
    """Never with the request's own values, which may be a patient's."""
    failure = partial(responses.failure, request.url.path)
    match error:
        case HTTPException():
            return failure(error.status_code, f"{error.detail.rstrip('.')}.", error.headers)
        case RequestValidationError() if isinstance(error.body, bytes):
            return failure(415, "Send the body as JSON, with Content-Type: application/json.")
        case RequestValidationError():
            first = error.errors()[0]
            return failure(422, f"{'.'.join(map(str, first['loc']))[:100]}: {first['msg']}.")
        case HanmedError():
            return failure({MissingError: 404, ConflictError: 409}.get(type(error), 422), str(error))
        case OSError() | sqlite3.Error():
            return failure(503, f"The review folder cannot be used: {getattr(error, 'strerror', None) or error}.")
    return failure(500, f"hanmed failed with {type(error).__name__}.")


def create_app(
    models: Mapping[str, Model], folder: Path, *, token: str | None = None, names: Collection[str] = ()
) -> FastAPI:
    database = Database(folder)
    upgrade(database)
    intake = Intake(database, models)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        intake.resume()
        yield
        intake.stop()

    # FastAPI's documentation pages load scripts from the internet, and its telemetry can export what it is sent.
    app = FastAPI(
        title="hanmed",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.include_router(extraction.routes(models))
    app.include_router(reviewing.routes(models, database, intake))
    app.mount("/page", StaticFiles(directory=PAGE))
    app.get("/", include_in_schema=False)(lambda: FileResponse(PAGE / "index.html"))
    app.add_middleware(Guard, names=names, token=token)
    for kind in (HTTPException, RequestValidationError, HanmedError, OSError, sqlite3.Error, Exception):
        app.add_exception_handler(kind, _explain)
    app.openapi()["components"]["securitySchemes"] = extraction.TOKEN_SCHEME
    return app
