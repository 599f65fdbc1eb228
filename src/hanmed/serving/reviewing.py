"""What the review page asks of the server. These routes are the page's own, and no public interface."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path as FilePath
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Request
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.responses import FileResponse

from hanmed import tasks
from hanmed.core.errors import HanmedError
from hanmed.core.task import PLAIN
from hanmed.extraction.model import Model
from hanmed.review import batches, downloads, records, summary
from hanmed.review.corrections import Mark, corrected
from hanmed.review.database import Database
from hanmed.review.intake import Intake
from hanmed.review.shapes import for_the_page
from hanmed.serving.extraction import served
from hanmed.serving.guard import UPLOADS
from hanmed.serving.responses import Json

MAX_FILES = 1000
Number = Annotated[int, Path(ge=1, lt=1 << 62)]


class Listing(BaseModel):
    """Sent as a body, because a search holds a record's words and an address is apt to be logged."""

    show: records.Show = "all"
    search: Annotated[str, Field(max_length=200)] = ""
    past: Annotated[int, Field(ge=1, lt=1 << 62)] | None = None
    backwards: bool = False


class Correction(BaseModel):
    revision: int
    reviewed: bool
    entities: list[Mark]
    status: str | None = None


class Retry(BaseModel):
    text_columns: list[str] = []


def _line(record: records.Record) -> dict[str, Any]:
    """As much as the list shows."""
    document = record.document
    values = [value for own in document.fields.values() for value in own]
    return {
        "number": record.number,
        "id": document.id,
        "flagged": record.flagged,
        "reviewed": record.reviewed,
        "corrected": record.corrected,
        "preview": (" · ".join(values[:12]) or document.text)[:80],
    }


def _whole(record: records.Record) -> Json:
    original = {key: value for key, value in record.original.to_dict().items() if key in ("entities", "status")}
    return Json(_line(record) | record.document.to_dict() | {"revision": record.revision, "original": original})


def routes(models: Mapping[str, Model], database: Database, intake: Intake) -> APIRouter:
    router = APIRouter(include_in_schema=False, default_response_class=Json)
    one = UPLOADS + "/{batch}"

    def scratch(batch: Number) -> Iterator[FilePath]:
        with batches.scratch(database, batch) as folder:
            yield FilePath(folder)

    @router.get("/review/setup")
    def setup() -> Json:
        schemas = {task.name or "": for_the_page(task.schema) for task in (PLAIN, *tasks.every().values())}
        served_tasks = [(name, model.task.name) for name, model in models.items()]
        return Json({"models": served_tasks, "schemas": schemas, "folder": str(database.folder)})

    @router.get(UPLOADS)
    def every() -> Json:
        return Json([asdict(batch) for batch in batches.every(database)])

    @router.post(UPLOADS)
    async def upload(request: Request) -> Json:
        async with request.form(max_files=MAX_FILES) as form:
            name = str(form.get("model"))
            files = [(file.filename or "", file.file) for file in form.getlist("files") if isinstance(file, UploadFile)]
            if not files:
                raise HanmedError("Send at least one file.")
            batch = await run_in_threadpool(batches.create, database, name, served(models, name), files)
        intake.submit(batch)
        return Json({"id": batch}, 201)

    @router.get(one)
    def get(batch: Number) -> Json:
        return Json(asdict(batches.get(database, batch)))

    @router.post(one + "/retry")
    def retry(batch: Number, request: Retry) -> Json:
        batches.restart(database, batches.get(database, batch), request.text_columns)
        intake.submit(batch)
        return Json({})

    @router.delete(one)
    def delete(batch: Number) -> Json:
        batches.delete(database, batch)
        return Json({})

    @router.post(one + "/page")
    def page(batch: Number, request: Listing) -> Json:
        found, more = records.page(database, batch, **dict(request))
        return Json({"records": list(map(_line, found)), "more": more})

    @router.get(one + "/records/{number}")
    def record(batch: Number, number: Number) -> Json:
        return _whole(records.get(database, batch, number))

    @router.put(one + "/records/{number}")
    def correct(batch: Number, number: Number, request: Correction) -> Json:
        own = batches.get(database, batch)
        document = corrected(records.get(database, batch, number).original, own, request.entities, request.status)
        return _whole(
            records.save(database, own, number, document, reviewed=request.reviewed, revision=request.revision)
        )

    @router.get(one + "/charts")
    def charts(batch: Number) -> Json:
        return Json(list(summary.charts(database, batches.get(database, batch)).items()))

    @router.get(one + "/download/{name}")
    def download(
        batch: Number,
        name: Literal["results.xlsx", "results.csv", "results.jsonl", "reviewed.jsonl"],
        folder: Annotated[FilePath, Depends(scratch)],
    ) -> FileResponse:
        write = downloads.write_training_data if name == "reviewed.jsonl" else downloads.write_results
        write(database, batches.get(database, batch), folder / name)
        return FileResponse(folder / name, filename=name)

    return router
