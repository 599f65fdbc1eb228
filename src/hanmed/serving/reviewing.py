"""What the review page asks of the server. These routes are the page's own, and no public interface."""

from collections.abc import Iterator, Mapping
from pathlib import Path as FilePath
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Request
from pydantic import BaseModel, StringConstraints
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.responses import FileResponse

from hanmed import tasks
from hanmed.core.errors import HanmedError
from hanmed.core.task import PLAIN
from hanmed.extraction.model import Model
from hanmed.formats.registry import readable_here
from hanmed.review import batches, downloads, files, lookups, patients, queue, records, views
from hanmed.review.database import Database
from hanmed.review.edits import Edits
from hanmed.review.intake import Intake
from hanmed.review.queue import Listing
from hanmed.review.shapes import for_the_page
from hanmed.serving.extraction import served
from hanmed.serving.guard import UPLOADS
from hanmed.serving.responses import Json

MAX_FILES = 1000
Number = Annotated[int, Path(ge=1, lt=1 << 62)]
_WRITERS = {
    "results": downloads.write_results,
    "patients": downloads.write_patients,
    "reviewed": downloads.write_training_data,
}


class Correction(BaseModel):
    reading: int
    revision: int
    reviewed: bool
    edits: Edits


class Naming(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Columns(BaseModel):
    patient: str
    date: str


def _batch_routes(router: APIRouter, models: Mapping[str, Model], database: Database, intake: Intake) -> None:
    @router.get("")
    def every() -> Json:
        return Json(list(map(views.of_batch, batches.every(database))))

    @router.post("")
    async def upload(request: Request) -> Json:
        async with request.form(max_files=MAX_FILES) as form:
            name = str(form.get("model"))
            sent = [(file.filename or "", file.file) for file in form.getlist("files") if isinstance(file, UploadFile)]
            if not sent:
                raise HanmedError("Send at least one file.")
            batch = await run_in_threadpool(batches.create, database, name, served(models, name), sent)
        intake.submit(batch)
        return Json({"id": batch}, 201)

    @router.get("/{batch}")
    def get(batch: Number) -> Json:
        return Json(views.of_batch(batches.get(database, batch)))

    @router.delete("/{batch}")
    def delete(batch: Number) -> Json:
        batches.delete(database, batch)
        return Json({})

    @router.put("/{batch}/name")
    def rename(batch: Number, request: Naming) -> Json:
        batches.rename(database, batch, request.name)
        return Json({})

    @router.post("/{batch}/retry")
    def retry(batch: Number) -> Json:
        batches.retry(database, batch)
        intake.submit(batch)
        return Json({})

    @router.get("/{batch}/files")
    def reports(batch: Number) -> Json:
        return Json(views.of_files(database, batches.get(database, batch)))

    @router.post("/{batch}/choices")
    def read_anew(batch: Number, choices: dict[str, dict[str, list[str]] | None]) -> Json:
        intake.read_anew(batches.get(database, batch), choices)
        return Json({})

    @router.put("/{batch}/columns")
    def name_columns(batch: Number, request: Columns) -> Json:
        patients.name_columns(database, batches.get(database, batch), request.patient, request.date)
        return Json({})


def _record_routes(router: APIRouter, database: Database) -> None:
    def scratch(batch: Number) -> Iterator[FilePath]:
        with files.scratch(database, batch) as folder:
            yield FilePath(folder)

    @router.post("/{batch}/page")
    def page(batch: Number, listing: Listing) -> Json:
        """It takes a body, because a search holds a record's words and an address is apt to be logged."""
        found, more = queue.page(database, batch, listing)
        own = batches.get(database, batch)
        return Json({"records": [views.line_of(record, own) for record in found], "more": more})

    @router.get("/{batch}/records/{number}")
    def record(batch: Number, number: Number) -> Json:
        own = batches.get(database, batch)
        return Json(views.of_record(records.get(database, batch, number), own))

    @router.put("/{batch}/records/{number}")
    def correct(batch: Number, number: Number, request: Correction) -> Json:
        own = batches.get(database, batch)
        return Json(views.of_record(records.save(database, own, number, **dict(request)), own))

    @router.get("/{batch}/records/{number}/patient")
    def patient(batch: Number, number: Number, chinese: bool = False) -> Json:
        own = batches.get(database, batch)
        return Json(views.of_patient(database, records.get(database, batch, number), own, chinese=chinese))

    @router.get("/{batch}/charts")
    def charts(batch: Number) -> Json:
        return Json(list(lookups.charts(database, batches.get(database, batch)).items()))

    @router.get("/{batch}/download/{name}")
    def download(
        batch: Number,
        name: Literal["results.xlsx", "results.csv", "results.jsonl", "patients.xlsx", "reviewed.jsonl"],
        folder: Annotated[FilePath, Depends(scratch)],
        chinese: bool = False,
    ) -> FileResponse:
        _WRITERS[FilePath(name).stem](database, batches.get(database, batch), folder / name, chinese=chinese)
        return FileResponse(folder / name, filename=name)


def routes(models: Mapping[str, Model], database: Database, intake: Intake) -> APIRouter:
    router, of_batches = APIRouter(include_in_schema=False), APIRouter(prefix=UPLOADS, default_response_class=Json)

    @router.get("/review/setup")
    def setup() -> Json:
        schemas = {task.name or "": for_the_page(task) for task in (PLAIN, *tasks.every().values())}
        served_tasks = [(name, model.task.name) for name, model in models.items()]
        folder = str(database.folder)
        return Json({"models": served_tasks, "schemas": schemas, "folder": folder, "suffixes": readable_here()})

    _batch_routes(of_batches, models, database, intake)
    _record_routes(of_batches, database)
    router.include_router(of_batches)
    return router
