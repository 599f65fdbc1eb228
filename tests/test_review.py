"""Batches and corrections, through the requests that the page makes."""

import ast
import io
import json
import os
import re
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import openpyxl
import pytest
from conftest import ROOT, Server, until
from test_excel import workbook as saved_workbook

from hanmed import HanmedError
from hanmed.review import messages
from hanmed.review.database import FILE, Database

REPORT = "😀左肺上叶见肿块，大小约3.2cm×2.7cm。左肺上叶癌，肝转移。"
STORED = Path(__file__).parent / "stored"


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
        edits = {key: changes.pop(key) for key in ("marks", "status") if key in changes}
        return self("PUT", f"/records/{number}", record | {"edits": record["edits"] | edits} | changes)

    def files(self):
        self.finished()
        return {own["name"]: own for own in self("GET", "/files").json()}

    def sheets(self, name="results.xlsx"):
        book = openpyxl.load_workbook(io.BytesIO(self("GET", f"/download/{name}?chinese=true").content))
        tables = {sheet.title: list(sheet.values) for sheet in book}
        return {title: [dict(zip(rows[0], row, strict=True)) for row in rows[1:]] for title, rows in tables.items()}

    def numbers(self, **listing):
        return [line["number"] for line in self("POST", "/page", listing).json()["records"]]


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

    marks = [{"start": 1, "end": 3, "label": "PRIMARY_SITE"}]
    [extracted] = [entity for entity in record["entities"] if entity["label"] == "PRIMARY_SIZE"]
    marks.append(extracted | {"attributes": {}})
    saved = batch.correct(1, marks=marks, reviewed=True, status="suspected").json()
    assert saved["fields"] == {"PRIMARY_SITE": ["左肺"], "PRIMARY_SIZE": ["3.2cm×2.7cm"]}
    site, size = saved["entities"]
    assert (site["score"], site["attributes"]["icd10"], size) == (None, "C34", extracted)
    charts = dict(batch("GET", "/charts").json())
    assert charts[":status"] == [["none", 1], ["suspected", 1]] and "METASTATIC_SITE" not in charts
    assert charts["PRIMARY_SITE"] == [["肺", 1]] and ["30–50 mm", 1] in charts["PRIMARY_SIZE"]

    sheet = openpyxl.load_workbook(io.BytesIO(batch("GET", "/download/results.xlsx?chinese=true").content)).active
    row = dict(zip(*list(sheet.values)[1:3], strict=True))
    assert (sheet["A1"].value, sheet["A4"].value, sheet["A4"].data_type) == ("一月报告", "=1+1", "s")
    expected = {
        "住院号": "00123",
        "肿瘤原发部位": "左肺",
        "转移部位": None,
        "确定性": "疑似",
        "状态": "疑似",
        "需复核": "否",
        "复核状态": "已修改并确认",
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
    assert batch.finished()["problems"] == {"count": 1, "files": ["c.pdf"], "messages": []}
    command("extract", "tcm", *files, "-o", "results.jsonl")
    *ours, unread = map(json.loads, batch("GET", "/download/results.jsonl").text.splitlines())
    theirs = map(json.loads, (tmp_path / "results.jsonl").read_bytes().splitlines())
    assert ours == [record | {"review": "unreviewed"} for record in theirs]
    assert (unread["id"], unread["status"]) == ("c.pdf", "unread")
    assert batch.sheets()["结果"][-1]["复核原因"] == "c.pdf：已损坏、有密码或不是 PDF 文件。"
    assert ["PERSON_GROUP", 1] in dict(batch("GET", "/charts").json())[":types"]


def test_a_stale_window_cannot_overwrite(server):
    batch = Batch(server, {"a.txt": REPORT.encode()})
    batch.finished()
    assert batch.correct(1, marks=[]).status_code == 200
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
    answer = batch.correct(1, marks=[dict(zip(("start", "end", "label"), m, strict=True)) for m in marks])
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

    numbers = batch.numbers
    assert numbers(past=seen[70], backwards=True) == seen[20:70]
    assert numbers(show="reviewed") == [seen[48], seen[98], seen[148], seen[168]]
    assert numbers(search='"异常"aB17。') == numbers(search="00017") == [18]
    assert numbers(search="ＡＢ１７ 。") == [18]
    assert numbers(search="%") == numbers(search="住院号") == numbers(search="meta") == numbers(search='":') == []
    assert numbers(bars={":status": "none"}, search="ab2。") == [3]
    assert numbers(bars={":status": "suspected"}, search="ab2。") == []


def workbook(**sheets):
    return saved_workbook(io.BytesIO(), **sheets).getvalue()


def test_each_sheet_has_its_own_columns_and_reviews_outlast_the_choice(server):
    unclear = workbook(
        一=[["甲", "乙"], ["胃癌术后。", "肺癌，骨转移。"]], 二=[["丙", "丁"], ["肝癌，术后。", "见结节，随诊。"]]
    )
    batch = Batch(server, {"../../a.xlsx": unclear, "b.csv": "编号,报告\n1,直肠癌。\n".encode()})
    files = batch.files()
    assert [(sheet["is_unclear"], sheet["rows"][0][0]) for sheet in files["a.xlsx"]["sheets"]] == [
        (True, "胃癌术后。"),
        (True, "肝癌，术后。"),
    ]
    assert files["b.csv"]["sheets"][0]["columns"] == ["报告"]
    before = batch.correct(1, status="suspected", reviewed=True).json()

    def texts(choices):
        batch("POST", "/choices", choices)
        return [batch("GET", f"/records/{n + 1}").json()["text"] for n in range(batch.finished()["records"])]

    assert texts({"0": {"一": ["乙"], "二": ["丙"]}}) == ["肺癌，骨转移。", "肝癌，术后。", "直肠癌。"]
    assert batch("GET", "/records/3").json().items() >= {"status": "suspected", "reviewed": True}.items()
    assert batch("PUT", "/records/1", before | {"revision": 0}).status_code == 409  # it is another record now
    assert texts({"0": {"一": ["乙"], "二": []}, "1": None}) == ["肺癌，骨转移。"]
    assert batch().json().items() >= {"set_aside": 1, "reviewed": 0}.items()
    assert [(row["编号"], row["状态"]) for row in batch.sheets()["结果"]] == [("b.csv", "未读取")]
    assert texts({"0": None}) == ["直肠癌。"] and batch.finished()["reviewed"] == 1
    assert dict(batch("GET", "/charts").json())[":status"] == [["suspected", 1]]


def test_a_review_comes_back_to_its_own_row_and_not_to_a_twin(server):
    table = "编号,病理诊断,备注\n1,胃癌。,\n".encode()
    batch = Batch(server, {"a.txt": "肺癌。".encode(), "b.txt": "肺癌。".encode(), "c.csv": table})
    batch.finished()
    for number in (2, 3):
        batch.correct(number, reviewed=True)
    for choices, reviewed in (({"2": {"c": ["病理诊断", "备注"]}}, [2, 3]), ({"1": None}, [2]), ({}, [2, 3])):
        batch("POST", "/choices", choices)
        batch.finished()
        assert batch.numbers(show="reviewed") == reviewed


def test_a_folder_is_read_as_the_command_reads_it(server):
    names = ["一月/甲/1.txt", "一月/乙/1.txt", "一月/乙/1.TXT", "一月/Thumbs.db", "一月/.git/x", "一月/旧.doc"]
    batch = Batch(server, dict.fromkeys(names, "胃癌。".encode()))
    assert batch.finished().items() >= {"name": "一月", "records": 3}.items()
    assert batch().json()["problems"]["files"] == ["一月/旧.doc"]
    assert {batch("GET", f"/records/{n}").json()["id"] for n in (1, 2, 3)} == {"甲/1", "乙/1", "乙/1 (3)"}


def test_the_patients_sheet_has_her_corrections(server):
    rows = [
        ["姓名", "出生日期", "病案号", "另一编号", "检查日期", "报告"],
        ["甲", "1950-01-01", "007", "A", "2024-03-01", "右肺上叶腺癌。"],
        ["乙", "1960-01-01", "008", "A", "2024-01-05", "未见异常。"],
        ["甲", "1950-01-01", "007", "B", "2024-02-01", "右肺癌，肝转移。"],
    ]
    batch = Batch(server, {"a.xlsx": workbook(表=rows)})
    assert batch.finished().items() >= {"patient_column": "病案号", "date_column": "检查日期"}.items()
    edits = batch("GET", "/records/1").json()["edits"]
    edits["amendments"]["tumors"][0]["values"] = {"icd10": "C34.3", "size_mm": [12]}
    batch.correct(1, edits=edits, reviewed=True)
    [row] = batch.sheets("patients.xlsx")["患者"]
    expected = {
        "病案号": "007",
        "建议ICD-10": "C34.3",
        "最近大小": "12mm",
        "转移部位": "肝",
        "复核状态": "已修改并确认 1; 未复核 1",
    }
    assert row.items() >= expected.items() and batch.sheets()["患者"] == [row]
    assert [line["number"] for line in batch("GET", "/records/1/patient").json()["reports"]] == [3, 1]
    batch("PUT", "/columns", {"patient": "另一编号", "date": ""})
    assert [line["number"] for line in batch("GET", "/records/1/patient").json()["reports"]] == [1, 2]


def test_every_message_of_a_reader_or_the_review_has_its_chinese():
    source = ROOT / "src" / "hanmed"
    only_of_the_command = {"writing.py", "term_lists.py", "parquet.py", "database.py", "patients.py"}
    paths = [p for part in ("formats", "review") for p in (source / part).rglob("*.py") if "labelled" not in p.parts]
    found = []
    for path in (path for path in paths if path.name not in only_of_the_command):
        for call in (
            node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call) and node.args
        ):
            if re.search(r"(Error|tell|_note)$", ast.unparse(call.func)) and "ValueError" not in ast.unparse(call.func):
                parts = getattr(call.args[0], "values", call.args[:1])
                found.append("".join(part.value if isinstance(part, ast.Constant) else "7" for part in parts))
    spoken = [
        own
        for own in found
        if re.search("[a-z]{3} [a-z]", own) and not re.search("label|--to |no such file|7 not read|7\\.7|no text7", own)
    ]
    assert len(spoken) > 50
    for message in spoken:
        en, zh = messages.said(message)
        assert "English" not in zh and "--" not in en + zh, message
    assert messages.said("a.csv, sheet 一, line 3: the table is empty.").zh == "a.csv，工作表 一，第 3 行：表格是空的。"


def test_a_kill_loses_no_correction_and_the_batch_goes_on(tmp_path):
    texts = [f"{n}号。" + REPORT * 8 for n in range(2500)]
    with Server(tmp_path, "tumor", "--threads", 1) as server:
        batch = Batch(server, {"a.jsonl": lines(texts)})
        until(lambda: batch().json()["records"])
        saved = batch.correct(1, marks=[], reviewed=True).json()
        assert batch().json()["state"] == "running"
    with Server(tmp_path, "tcm") as server:
        assert "needs the model tumor" in Batch(server, number=1).finished()["problems"]["messages"][0][0]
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


@contextmanager
def stored_batch(name, tmp_path, model="tcm"):
    """Never regenerate these files: they stand for what users have stored."""
    shutil.copytree(STORED / name, tmp_path / "kept")
    with Server(tmp_path, model) as server:
        batch = Batch(server, number=1)
        now, then = batch("GET", "/download/results.jsonl").content, (STORED / name / "results.jsonl").read_bytes()
        for found, stored in zip(now.splitlines(), then.splitlines(), strict=True):
            found, stored = json.loads(found), json.loads(stored)
            for card, other in zip(stored.get("tumors", ()), found.get("tumors", ()), strict=False):
                card["topography"] = card["topography"] or other["topography"]  # which format 1 could empty
            assert found.items() >= stored.items()
        yield batch


def test_what_was_set_on_a_mention_in_format_1_outlasts_the_next_correction(tmp_path):
    with stored_batch("reviews-1-cards", tmp_path) as batch:
        marks = batch("GET", "/records/1").json()["edits"]["marks"]
        [card] = batch.correct(1, marks=[marks[0] | {"end": 3}, marks[1]]).json()["tumors"]
        assert (card["icd10"], card["laterality"], card["metastases"][0]["certainty"]) == (
            "C50.4",
            "right",
            "suspected",
        )
        edits = batch("GET", "/records/2").json()["edits"]
        edits["amendments"]["tumors"][0]["values"] |= {"grade": 2}
        assert batch.correct(2, edits=edits).json()["status"] == "treated"
        assert [row["建议ICD-10"] for row in batch.sheets("patients.xlsx")["患者"]] == ["C50.4", "胃"]


def test_a_database_of_format_2_opens_whole(tmp_path):
    with stored_batch("reviews-2", tmp_path, "tumor") as batch:
        [card] = batch.correct(1, marks=[{"start": 0, "end": 3, "label": "PRIMARY_SITE"}]).json()["tumors"]
        assert (card["icd10"], card["laterality"], batch().json()["set_aside"]) == ("C50.4", "right", 1)
        batch("POST", "/choices", {})
        assert batch.finished()["reviewed"] == 2 and batch("GET", "/records/3").json()["status"] == "suspected"


def test_a_database_of_format_1_opens_whole(tmp_path):
    with stored_batch("reviews-1", tmp_path) as batch:
        assert batch().json().items() >= {"records": 2, "reviewed": 1, "name": "reports.csv"}.items()
        assert dict(batch("GET", "/charts").json())["PRIMARY_SITE"] == [["肺", 1]]
        assert batch.correct(2, reviewed=True).json()["revision"] == 1
        before = batch("GET", "/records/1").json()
        after = batch.correct(1, marks=before["edits"]["marks"][::-1]).json()  # which works it all out again
        assert before["tumors"] and (after["tumors"], after["status"]) == (before["tumors"], before["status"])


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


def test_overlapping_entities_survive_a_correction(server):
    batch = Batch(server, {"a.jsonl": lines(["患者诉腰酸。"])}, model="clinical")
    batch.finished()
    marks = [{"start": 3, "end": 5, "label": "SYMPTOM"}, {"start": 3, "end": 4, "label": "ANATOMY"}]
    batch.correct(1, marks=marks)
    assert json.loads(batch("GET", "/download/results.jsonl").text)["fields"] == {
        "SYMPTOM": ["腰酸"],
        "ANATOMY": ["腰"],
    }
