"""What was not read is never reported as normal."""

import json

import openpyxl
import pytest
from conftest import write_jsonl

import hanmed

REPORT = "右肺上叶见分叶状肿块，大小约3.2cm×2.7cm，边缘有毛刺。右肺上叶癌，纵隔淋巴结转移。"
NORMAL = "双肺纹理清晰，未见异常。"
MISREAD = REPORT.encode().decode("gb18030", "ignore")


@pytest.mark.parametrize("name", ["tumor", "tcm", "clinical"])
def test_under_every_model(name):
    texts = {
        "": "empty",
        "NULL": "empty",
        "<p>&nbsp;</p>": "empty",
        MISREAD: "garbled",
        "右肺上葉癌，縱隔淋巴結轉移。".encode("big5").decode("gb18030", "ignore"): "garbled",
        REPORT.encode("gb18030").decode("utf-8", "replace"): "garbled",
        "锟斤拷锟斤拷锟斤拷": "garbled",
        "????????,??3.2cm": "garbled",
        REPORT.encode().decode("latin-1"): "garbled",
        "See the attached scan.": "not_chinese",
        r"{\rtf1\ansi\ansicpg936 \'b7\'ce\'b0\'a9}": "rtf",
        **{f"{NORMAL}\n{lost}": "partly_garbled" for lost in ("???", "<CLOB>", r"{\rtf1 x}", "Î¸ñ¼°©", MISREAD[:4])},
        NORMAL * 9 + MISREAD[:14]: "partly_garbled",
    }
    for document in hanmed.load(name).pipe(texts):
        codes = [reason.code for reason in document.review_reasons]
        assert (document.status, document.needs_review, codes[0]) == ("unread", True, texts[document.text])


@pytest.mark.parametrize(
    ("text", "status"), [("HCC", "malignant"), ("痔", "none"), ("雙肺紋理清晰，未見異常。", "none")]
)
def test_a_known_term_a_rare_character_and_traditional_script_are_read(tumor, text, status):
    assert tumor(text).status == status


def test_a_cancer_in_the_legible_part_is_kept_and_flagged(tumor):
    document = tumor(REPORT * 3 + MISREAD[:14])
    assert (document.status, document.review_reasons[0].code) == ("malignant", "partly_garbled")


@pytest.mark.parametrize(("text", "code"), [("", 0), (MISREAD, 1)])
def test_the_closing_message_counts_them_and_only_an_empty_one_is_no_failure(command, tmp_path, text, code):
    write_jsonl(tmp_path / "a.jsonl", [{"text": REPORT}, {"text": text}, {"text": text}])
    result = command("extract", "tcm", "a.jsonl", "-o", "out.xlsx")
    assert result.returncode == code and "2 records are unread, and flagged (2, 3)" in result.stderr
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert [row[header.index("status")] for row in rows] == [None, "unread", "unread"]


@pytest.mark.parametrize("impression", ["=A9&A8", "#REF!", 0])
def test_an_impression_without_its_value(command, tmp_path, impression):
    book = openpyxl.Workbook()
    for row in (["检查所见", "诊断意见"], [NORMAL, impression], [None, impression], [NORMAL, "未见异常"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    result = command("extract", "tumor", "a.xlsx")
    assert [json.loads(line)["status"] for line in result.stdout.splitlines()] == ["unread", "unread", "none"]
    assert result.returncode == 1 and "a formula without its value" in result.stderr
