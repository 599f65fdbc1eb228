"""A task that is defined in this one file reaches every interface."""

import json
import re
import shutil
import threading
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
import uvicorn
from conftest import ROOT, until, write_jsonl
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

import hanmed
from hanmed import tasks
from hanmed.core.schema import Field, Name, Schema
from hanmed.core.task import Description, Task
from hanmed.formats.reading import Source
from hanmed.serving.app import create_app
from hanmed.tagging.folder import BUNDLED

ENDS = (Field("first", str, Name("First", "首字")), Field("last", str, Name("Last", "末字")))
SCHEMA = Schema(
    title=Name("Toy", "玩具"),
    about=Name("Herbs, counted", "数药材"),
    labels={"DRUG_INGREDIENT": Name("Herb", "药材")},
    attributes=(
        Field("length", int, Name("Length", "字数")),
        Field("characters", str, Name("Characters", "单字"), many=True),
        Field("ends", ENDS, Name("Ends", "首末")),
    ),
    values=(Field("count", int, Name("Count", "个数")),),
)


class Toy(Task):
    def describe(self, spans, reading):
        texts = [reading[span.start : span.end] for span in spans]
        attributes = [{"length": len(t), "characters": list(t), "ends": {"first": t[0], "last": t[-1]}} for t in texts]
        return Description(attributes, values={"count": len(spans)})


TEXT = "【成份】益母草"
EXPECTED = {"length": 3, "characters": ["益", "母", "草"], "ends": {"first": "益", "last": "草"}}


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """The insert model's network, under the toy task."""
    monkeypatch.setattr(tasks, "_registered", {})
    tasks.register(Toy("toy", SCHEMA))
    folder = shutil.copytree(BUNDLED / "tcm", tmp_path / "toy")
    write_jsonl(
        folder / "model.json", [json.loads((folder / "model.json").read_bytes()) | {"task": "toy", "rules": []}]
    )
    return folder


def test_json_lines_excel_and_parquet(toy, cli):
    for suffix in ("jsonl", "xlsx", "parquet"):
        cli("extract", toy, "--text", TEXT, "-o", f"out.{suffix}")
    for name in ("out.jsonl", "out.parquet"):
        [document] = Source([Path(name)], labels="require")
        assert (document.entities[0].attributes, document.count, document.meta) == (EXPECTED, 1, {})
    assert str(pq.read_schema("out.parquet").field("count").type) == "int64"
    row = dict(zip(*openpyxl.load_workbook("out.xlsx").active.values, strict=True))
    assert [row[key] for key in (*EXPECTED, "count")] == ["3", "益,母,草", "益 草", "1"]


def test_pandas(toy):
    frame = hanmed.frames.extract(pd.DataFrame({"text": [TEXT]}), toy, results=["entities", "count"])
    assert (frame.entities[0][0]["attributes"], frame["count"][0]) == (EXPECTED, 1)


def test_http(toy, tmp_path):
    with TestClient(create_app({"toy": hanmed.load(toy)}, tmp_path / "kept"), base_url="http://localhost") as client:
        [document] = client.post("/extract", json={"model": "toy", "texts": [TEXT]}).json()["documents"]
        described = client.get("/openapi.json").json()["components"]["schemas"]
    assert (document["entities"][0]["attributes"], document["count"]) == (EXPECTED, 1)
    assert set(EXPECTED) < set(described["Attributes"]["properties"]) and "count" in described["Document"]["properties"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page(toy, tmp_path):
    server = uvicorn.Server(
        uvicorn.Config(create_app({"toy": hanmed.load(toy)}, tmp_path / "kept"), port=0, log_level="error")
    )
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        until(lambda: server.started)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(locale="zh-CN")
            page.goto(f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}/")
            expect(page.locator(".model")).to_have_text("玩具数药材")
            page.locator("textarea").fill(TEXT)
            page.get_by_role("button", name="提取").click()
            expect(page.locator("[data-label=DRUG_INGREDIENT]")).to_contain_text("药材益母草3 · 益, 母, 草 · 益 草")
            expect(page.locator("[data-value=count]")).to_have_text("个数1")
            page.locator("mark").click()
            page.get_by_label("字数").fill("7")
            page.get_by_label("字数").press("Tab")
            expect(page.locator("[data-label=DRUG_INGREDIENT] small")).to_contain_text("7 · ")
    finally:
        server.should_exit = True
        thread.join()


def test_no_source_file_outside_the_tasks_names_one_or_its_labels_or_attributes():
    schemas = [task.schema for task in tasks.bundled()]
    names = {task.name for task in tasks.bundled()} | {label for schema in schemas for label in schema.labels}
    keys = {field.key for schema in schemas for field in (*schema.attributes, *schema.values)} - {"result", "date"}
    source = ROOT / "src/hanmed"
    for path in [*source.rglob("*.py"), *source.rglob("*.js")]:
        if (folder := path.relative_to(source).parts[0]) != "tasks":
            quoted = "|".join(names if folder == "context" else names | keys)
            assert not re.findall(
                rf"""["'`](?:{quoted})["'`]|\b(?:{"|".join(names)})\b(?<=[A-Z])""", path.read_text("utf-8")
            ), path
