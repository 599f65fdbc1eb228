"""A folder accounts for everything in it."""

import json
import os

import pytest
from conftest import Reading

from hanmed import HanmedError

REPORT = "右肺上叶癌，纵隔淋巴结转移。"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/甲.csv").write_text(f"住院号,报告\n1,{REPORT}", "utf-8")
    return tmp_path / "in"


def test_each_skipped_file_and_subfolder_is_named(folder):
    (folder / ".旧").mkdir()
    for name in ("扫描.jpg", "二月.zip", "无后缀", "Thumbs.db", "~$甲.xlsx", ".旧/乙.txt"):
        (folder / name).write_text(REPORT, "utf-8")
    read = Reading(folder)
    assert read.texts == [REPORT]
    assert sorted(error.split(":")[0][3:] for error in read.errors) == sorted(["扫描.jpg", "二月.zip", "无后缀"])
    assert sorted(note.split(":")[0][3:] for note in read.notes if "skipped" in note) == [
        ".旧",
        "Thumbs.db",
        "~$甲.xlsx",
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_so_are_links_that_are_not_followed(folder):
    (folder / "loop").symlink_to(folder)
    (folder / "gone.txt").symlink_to(folder / "nowhere")
    assert [error.split(",")[0].split(".")[0] for error in Reading(folder).errors] == [
        "in/gone",
        "in/loop: it links to another folder",
    ]


def test_earlier_results_are_no_input_and_may_be_replaced(cli, folder):
    for suffix in ("xlsx", "csv", "jsonl", "parquet", "html", "json") * 2:
        notes = cli("extract", "tumor", "in", "--patient-column", "住院号", "-o", f"in/结果.{suffix}").err
        assert ": 1 records" in notes
    assert notes.count("it holds hanmed's earlier results") == 7
    assert json.loads(cli("extract", "tumor", "in/结果.jsonl").out)["text"] == REPORT
    with pytest.raises(HanmedError, match="also an input"):
        cli("extract", "tumor", "in", "-o", "in/甲.csv")


def test_a_users_own_review_column_does_not_make_a_result(folder):
    (folder / "甲.csv").write_text(f"报告,需复核\n{REPORT},是", "utf-8")
    assert Reading(folder).texts == [REPORT]


def test_a_western_code_page_still_names_the_file(command):
    assert command("extract", "tumor", "一月.csv", env={"PYTHONIOENCODING": "cp1252"}).stderr.startswith(
        "一月.csv: no such"
    )
