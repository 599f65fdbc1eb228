"""Batches and corrections, through the requests that the page makes."""

import io
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from conftest import Server, until

from hanmed import HanmedError
from hanmed.review.database import FILE, Database

REPORT = "😀左肺上叶见肿块，大小约3.2cm×2.7cm。左肺上叶癌，肝转移。"
STORED = Path(__file__).parent / "stored" / "reviews-1"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("reviews")) as running:
        yield running


class Batch:
    def __init__(self, server, files=None, model="tumor", number=None):
        self.client = server.client
        if files:
            sent = [("files", (name, content)) for name, content in files.items()]
            number = self.client.post("/review/batches", data={"model": model}, files=sent).json()["id"]
        self.number = number

    def __call__(self, method="GET", path="", body=None):
        return self.client.request(method, f"/review/batches/{self.number}{path}", json=body)

    def finished(self):
        return until(lambda: (about := self().json())["state"] != "running" and about)

    def correct(self, number, **changes):
        record = self("GET", f"/records/{number}").json()
        return self("PUT", f"/records/{number}", record | changes)


def lines(texts):
    return "".join(json.dumps({"text": text, "住院号": f"{n:05}"}) + "\n" for n, text in enumerate(texts)).encode()


def test_a_correction_gets_attributes_and_reaches_the_charts_and_downloads(server, tumor):
    book = openpyxl.Workbook()
    for row in (["一月报告"], ["住院号", "报告"], ["00123", REPORT], ["=1+1", "未见异常。"]):
        book.active.append(row)
    book.active["A4"].data_type = "s"
    book.save(content := io.BytesIO())
    batch = Batch(server, {"一月.xlsx": content.getvalue()})
    assert batch.finished()["records"] == 2
    assert batch("GET", "/download/reviewed.jsonl").status_code == 422
    record = batch("GET", "/records/1").json()
    assert record["entities"] == tumor(REPORT).to_dict()["entities"]

    marks = [{"start": 1, "end": 3, "label": "PRIMARY_SITE", "attributes": {"certainty": "suspected"}}]
    marks += [entity for entity in record["entities"] if entity["label"] == "PRIMARY_SIZE"]
    saved = batch.correct(1, entities=marks, reviewed=True, status="suspected").json()
    assert saved["fields"] == {"PRIMARY_SITE": ["左肺"], "PRIMARY_SIZE": ["3.2cm×2.7cm"]}
    site, size = saved["entities"]
    assert (site["score"], site["attributes"]["icd10"], size) == (None, "C34", marks[1])
    charts = dict(batch("GET", "/charts").json())
    assert charts[":status"] == [["none", 1], ["suspected", 1]] and "METASTATIC_SITE" not in charts
    assert charts["PRIMARY_SITE"] == [["肺", 1]] and ["30–50 mm", 1] in charts["PRIMARY_SIZE"]

    sheet = openpyxl.load_workbook(io.BytesIO(batch("GET", "/download/results.xlsx").content)).active
    row = dict(zip(*list(sheet.values)[1:3], strict=True))
    assert (sheet["A1"].value, sheet["A4"].value, sheet["A4"].data_type) == ("一月报告", "=1+1", "s")
    expected = {
        "住院号": "00123",
        "肿瘤原发部位": "左肺",
        "转移部位": None,
        "确定性": "疑似",
        "状态": "疑似",
        "需复核": "否",
    }
    assert row.items() >= expected.items()
    [gold] = map(json.loads, batch("GET", "/download/reviewed.jsonl").text.splitlines())
    assert (gold["text"], gold["fields"], gold["meta"]) == (REPORT, saved["fields"], {})


def test_an_untouched_batch_downloads_as_the_command_writes_it(server, command, tmp_path):
    files = {
        "a.csv": "编号,说明书\n007,孕妇禁用，用于痛经。\n".encode("gbk"),
        "b.txt": "忌食辛辣。".encode(),
        "c.pdf": b"no",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    batch = Batch(server, files, "tcm")
    about = batch.finished()
    assert about["state"] == "done" and about["problems"]["messages"][0].startswith("c.pdf: ")
    for name in ("results.csv", "results.jsonl"):
        command("extract", "tcm", *files, "-o", name)
        assert batch("GET", f"/download/{name}").content == (tmp_path / name).read_bytes()
    assert ["PERSON_GROUP", 1] in dict(batch("GET", "/charts").json())[":types"]


def test_a_stale_window_cannot_overwrite(server):
    batch = Batch(server, {"a.txt": REPORT.encode()})
    batch.finished()
    assert batch.correct(1, entities=[]).status_code == 200
    assert batch.correct(1, revision=0, reviewed=True).status_code == 409
    assert batch("GET", "/records/1").json().items() >= {"entities": [], "reviewed": False, "revision": 1}.items()


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        ([(0, 99, "PRIMARY_SITE")], "not within the text"),
        ([(-2, 1, "PRIMARY_SITE")], "not within the text"),
        ([(2, 3, "PRIMARY_SITE")], "blank"),
        ([(0, 1, "OTHER")], "labels are"),
    ],
)
def test_a_mark_that_makes_no_sense_changes_nothing(server, marks, cause):
    batch = Batch(server, {"a.txt": "胃癌 术后".encode()})
    batch.finished()
    answer = batch.correct(1, entities=[dict(zip(("start", "end", "label"), m, strict=True)) for m in marks])
    assert cause in answer.json()["error"] and batch("GET", "/records/1").json()["revision"] == 0


def test_pages_go_flagged_first_and_do_not_shift_under_review(server):
    batch = Batch(
        server, {"a.jsonl": lines("左额叶占位。" if n % 3 == 0 else f'未见"异常"Ab{n}。' for n in range(170))}
    )
    assert batch.finished()["flagged"] == 57
    seen, page = [], {"more": True}
    while page["more"]:
        page = batch("POST", "/page", {"show": "open", "past": seen[-1] if seen else None}).json()
        seen += [line["number"] for line in page["records"]]
        batch.correct(seen[-2], reviewed=True)
    assert seen == sorted(range(1, 171), key=lambda number: (number % 3 != 1, number))

    def numbers(**listing):
        return [line["number"] for line in batch("POST", "/page", listing).json()["records"]]

    assert numbers(past=seen[70], backwards=True) == seen[20:70]
    assert numbers(show="reviewed") == [seen[48], seen[98], seen[148], seen[168]]
    assert numbers(search='"异常"aB17。') == numbers(search="00017") == [18]
    assert numbers(search="%") == []


def test_an_unclear_table_asks_for_its_column(server):
    batch = Batch(server, {"../../a.csv": "甲,乙\n胃癌术后。,肺癌，骨转移。\n".encode()})
    about = batch.finished()
    assert (about["state"], about["name"], about["problems"]["headings"]) == ("failed", "a.csv", ["甲", "乙"])
    assert batch("GET", "/download/results.xlsx").status_code == 422
    batch("POST", "/retry", {"text_columns": ["乙"]})
    assert batch.finished()["problems"] == {
        "notes": ["a.csv: reading the text in 乙. Not read, although they have text: 甲."]
    }
    assert batch("GET", "/records/1").json()["text"] == "肺癌，骨转移。"


def test_a_kill_loses_no_correction_and_the_batch_goes_on(tmp_path):
    texts = [f"{n}号。" + REPORT * 8 for n in range(2500)]
    with Server(tmp_path, "tumor", "--threads", 1) as server:
        batch = Batch(server, {"a.jsonl": lines(texts)})
        until(lambda: batch().json()["records"])
        saved = batch.correct(1, entities=[], reviewed=True).json()
        assert batch().json()["state"] == "running"
    with Server(tmp_path, "tcm") as server:
        assert "needs the model tumor" in Batch(server, number=1).finished()["problems"]["messages"][0]
    with Server(tmp_path, "tumor") as server:
        batch = Batch(server, number=1)
        batch("POST", "/retry", {})
        batch.finished()
        assert batch("GET", "/records/1").json() == saved
        assert [json.loads(line)["text"] for line in batch("GET", "/download/results.jsonl").text.splitlines()] == texts
        assert sum(count for _, count in dict(batch("GET", "/charts").json())[":status"]) == len(texts)

        batch("DELETE")
        assert batch().status_code == 404
        files = [path for path in (tmp_path / "kept").rglob("*") if path.is_file()]
        assert [path.name for path in files] == [FILE] and files[0].stat().st_mode & 0o077 == (
            0o066 if os.name == "nt" else 0
        )
        assert not any(trace in files[0].read_bytes() for trace in ("肿块".encode(), rb"\u80bf\u5757"))


def test_a_database_of_format_1_opens_whole(tmp_path):
    """Never regenerate these files: they stand for what users have stored."""
    shutil.copytree(STORED, tmp_path / "kept")
    with Server(tmp_path, "tcm") as server:
        batch = Batch(server, number=1)
        now, then = (batch("GET", "/download/results.jsonl").content, (STORED / "results.jsonl").read_bytes())
        for found, stored in zip(now.splitlines(), then.splitlines(), strict=True):
            assert json.loads(found).items() >= json.loads(stored).items()
        assert batch().json().items() >= {"records": 2, "reviewed": 1, "name": "reports.csv"}.items()
        assert dict(batch("GET", "/charts").json())["PRIMARY_SITE"] == [["肺", 1]]
        assert batch.correct(2, reviewed=True).json()["revision"] == 1


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("PRAGMA user_version = 99", "Upgrade hanmed"), ("PRAGMA application_id = 7", "not a hanmed review database")],
)
def test_a_database_that_is_not_ours_to_read_is_left_alone(tmp_path, statement, cause):
    with closing(sqlite3.connect(Database(tmp_path).path)) as db:
        db.execute(statement)
    before = (tmp_path / FILE).read_bytes()
    with pytest.raises(HanmedError, match=cause):
        Database(tmp_path)
    assert (tmp_path / FILE).read_bytes() == before


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / FILE).write_bytes(b"damaged" * 99)
    with pytest.raises(HanmedError, match="cannot be opened"):
        Database(tmp_path)


def test_a_corrected_attribute_reaches_the_card_and_its_columns(server):
    batch = Batch(server, {"a.jsonl": lines(["右肺上叶癌，肝转移。"])})
    batch.finished()
    site, spread = batch("GET", "/records/1").json()["entities"]
    site["attributes"] |= {"icd10": "C33", "laterality": None}
    spread["attributes"]["certainty"] = "suspected"
    [card] = batch.correct(1, entities=[site, spread]).json()["tumors"]
    assert (card["icd10"], card["laterality"], card["metastases"][0]["certainty"]) == ("C33", None, "suspected")
    assert ",C33," in batch("GET", "/download/results.csv").text


def test_overlapping_entities_survive_a_correction(server):
    batch = Batch(server, {"a.jsonl": lines(["患者诉腰酸。"])}, model="clinical")
    batch.finished()
    marks = [{"start": 3, "end": 5, "label": "SYMPTOM"}, {"start": 3, "end": 4, "label": "ANATOMY"}]
    batch.correct(1, entities=marks)
    assert json.loads(batch("GET", "/download/results.jsonl").text)["fields"] == {
        "SYMPTOM": ["腰酸"],
        "ANATOMY": ["腰"],
    }
