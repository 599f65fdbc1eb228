"""Workbooks in and out. openpyxl makes and checks them, so that neither side is our own code."""

from datetime import datetime

import openpyxl
import pytest
import xlwt
from conftest import write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from hanmed import Document, HanmedError
from hanmed.formats.reading import Source
from hanmed.formats.writing import Output

LUNG, NORMAL = "右肺上叶见肿块，大小约3.2cm×2.7cm。右肺上叶癌，纵隔淋巴结转移。", "双肺纹理清晰，未见异常。"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def cells(path):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)}


def texts(tmp_path, rows, **options):
    return [document.text for document in Source([workbook(tmp_path / "a.xlsx", s=rows)], **options)]


def test_the_users_cells_come_back_unchanged_with_fields_beside_them(cli, tmp_path):
    rows = [
        ["放射科报告导出", None, None, None, None],
        [None] * 5,
        ["住院号", "身份证", "日期", "描述", "转移部位"],
        ["00123", "110101199003070011", datetime(2024, 3, 5, 8, 30), LUNG, "待填"],
        [None] * 5,
        [123456789012, 1.5, True, NORMAL, "#N/A"],
        ["00125", None, datetime(2024, 3, 6), None, None],
    ]
    workbook(tmp_path / "in.xlsx", 报告=rows, 说明=[["科室", "代码"], ["放射科", 3]])
    cli("extract", "tumor", "in.xlsx", "-o", "out.xlsx")
    written = cells(tmp_path / "out.xlsx")
    assert written["说明"] == [["科室", "代码"], ["放射科", 3]]
    assert [row[:5] for row in written["报告"]] == rows
    added = [row[5:] for row in written["报告"]]
    assert [(heading, cell) for heading, cell in zip(added[2], added[3], strict=True) if cell] == [
        *[("状态", "恶性"), ("需复核", "否"), ("原发部位规范名", "右肺上叶"), ("建议ICD-10", "C34.1"), ("侧别", "右")],
        *[("形态学编码", "8010/3"), ("确定性", "明确"), ("肿瘤原发部位", "右肺上叶"), ("原发病灶大小", "3.2cm×2.7cm")],
        *[
            ("转移部位 (2)", "纵隔淋巴结"),
            ("诊断依据", "影像或内镜"),
            ("病灶大小(mm)", "32×27"),
            ("解剖学编码", "C34.1"),
            ("转移器官", "淋巴结"),
            ("区域性转移", "纵隔淋巴结"),
        ],
    ]
    assert [list(filter(None, row)) for row in added[5:]] == [["无", "否"], ["未读取", "是", "记录没有文本。"]]


def test_every_sheet_and_workbook_is_read_and_kept(cli, tmp_path):
    workbook(tmp_path / "a.xlsx", Jan=[["text"], [LUNG]], Feb=[["no", "text"], [1, NORMAL]])
    workbook(tmp_path / "b.xlsx", jan=[["text"], [NORMAL]])
    cli("extract", "tumor", "a.xlsx", "b.xlsx", "-o", "out.xlsx")
    written = cells(tmp_path / "out.xlsx")
    assert list(written) == ["Jan", "Feb", "jan (2)"]
    assert [row[1] for row in written["Jan"]] == ["status", "malignant"]


def test_a_hidden_sheet_stays_hidden(cli, tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", key=[["姓名"], ["某"]], s=[["text"], [LUNG]]))
    book["key"].sheet_state, book.active = "hidden", 1
    book.save(tmp_path / "a.xlsx")
    cli("extract", "tumor", "a.xlsx", "-o", "out.xlsx")
    assert [sheet.sheet_state for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx")] == ["hidden", "visible"]


@pytest.mark.parametrize(
    "rows",
    [
        [["序号", "描述"], [1, LUNG], [2, NORMAL]],
        [[1, LUNG], [2, NORMAL]],
        [[LUNG], [NORMAL]],
        [["导出，仅供内部使用。"], ["报告"], [LUNG], [NORMAL]],
        [["科室：放射科", "2024年"], ["序号", "姓名", "描述"], [1, "某", LUNG], [2, "某", NORMAL]],
        [[], [None, " Text ", "备注"], [None, LUNG, NORMAL], [None, NORMAL, NORMAL]],
    ],
    ids=["by content", "no header", "one column", "title", "two-cell title", "by heading"],
)
def test_the_text_column_is_found_when_it_is_plain(tmp_path, rows):
    assert texts(tmp_path, rows) == [LUNG, NORMAL]


def test_findings_and_impression_are_one_record(tmp_path):
    assert texts(tmp_path, [["诊断意见", "检查所见"], ["肺癌", LUNG]]) == [f"{LUNG}\n肺癌"]


def test_a_short_impression_is_never_left_unread(tmp_path):
    assert texts(tmp_path, [["影像所见", "诊断", "临床诊断"], [LUNG, "肺癌", "咳嗽"]]) == [f"{LUNG}\n肺癌"]
    with pytest.raises(HanmedError, match="cannot tell"):
        texts(tmp_path, [["报告内容", "结论"], [LUNG, "肺癌"]])


def test_a_terse_first_record_is_not_taken_for_a_header(tmp_path):
    assert texts(tmp_path, [[1, "肺癌"], [2, LUNG]]) == ["肺癌", LUNG]


def test_a_cover_sheet_holds_no_records_and_a_differently_headed_one_does(tmp_path):
    sheets = {"封面": [["导出说明"], ["第一版"]], "a": [["本次", "上次"], [LUNG, LUNG]], "b": [["描述"], [NORMAL]]}
    documents = Source([workbook(tmp_path / "a.xlsx", **sheets)], text_columns=["本次"])
    assert [(document.id, document.text) for document in documents] == [("a!2", LUNG), ("b!2", NORMAL)]


def test_otherwise_the_message_lists_the_columns(tmp_path):
    rows = [["序号", "本次", "上次"], [1, LUNG, NORMAL]]
    with pytest.raises(HanmedError, match=r"among 序号, 本次, 上次\. Name it with --text-column"):
        texts(tmp_path, rows)
    with pytest.raises(HanmedError, match="no column 正文 among 序号"):
        texts(tmp_path, rows, text_columns=["正文"])
    assert texts(tmp_path, rows, text_columns=["上次"]) == [NORMAL]


def test_a_message_never_lists_a_patients_row_as_headings(tmp_path):
    with pytest.raises(HanmedError, match=r"among A, B, C\."):
        texts(tmp_path, [["某某", LUNG, NORMAL]])


@pytest.mark.parametrize(("rows", "cause"), [([], "is empty"), ([["序号", "text"]], "no records")])
def test_a_workbook_without_records(tmp_path, rows, cause):
    with pytest.raises(HanmedError, match=cause):
        texts(tmp_path, rows)


def test_gold_is_strings_without_offsets(tmp_path):
    path = workbook(tmp_path / "a.xlsx", s=[["原文", "肿瘤原发部位", "转移部位"], [LUNG, "右肺上叶", "肝， 骨,"]])
    [document] = Source([path], labels="require")
    assert document.fields == {"PRIMARY_SITE": ["右肺上叶"], "METASTATIC_SITE": ["肝", "骨"]}


def test_text_stays_text(cli, tmp_path):
    hostile = ["=1+1", '=HYPERLINK("x")', "https://example.org", "<r><t>x</r>", "007"]
    write_jsonl(tmp_path / "a.jsonl", [{"text": text, "big": 10**17 + 1} for text in hostile])
    with pytest.raises(SystemExit):  # none of them is Chinese
        cli("extract", "tumor", "a.jsonl", "-o", "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows)[1:]
    assert [(row[2].value, row[2].data_type, row[2].hyperlink) for row in rows] == [(t, "s", None) for t in hostile]
    assert rows[0][1].value == "100000000000000001"


@given(st.lists(st.text(st.characters(codec="utf-8", max_codepoint=0x1FFFF), min_size=1), min_size=1, max_size=5))
def test_any_text_survives_a_workbook(tmp_path_factory, originals):
    path = tmp_path_factory.getbasetemp() / "round-trip.xlsx"
    originals = [text.replace("\ufffe", "").replace("\uffff", "") for text in originals]  # not characters
    Output(path, []).write([Document(text, id="1") for text in originals], ["X"])
    assert [document.text for document in Source([path])] == originals


def test_excels_cell_limit_is_an_error_and_not_a_cut(cli, tmp_path):
    (tmp_path / "a.txt").write_text(NORMAL * 3000, "utf-8")
    with pytest.raises(HanmedError, match="32,767 characters"):
        cli("extract", "tumor", "a.txt", "-o", "out.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_an_old_xls_file_under_any_name(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("s")
    for at, row in enumerate([["住院号", "描述"], ["007", LUNG]]):
        for column, cell in enumerate(row):
            sheet.write(at, column, cell)
    for name in ("a.XLS", "b.xlsx"):
        book.save(tmp_path / name)
        assert [(d.text, d.meta) for d in Source([tmp_path / name])] == [(LUNG, {"住院号": "007"})]


def test_a_stray_far_cell_is_refused_before_it_takes_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = LUNG, "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(HanmedError, match="1,048,576 rows by 16,384 columns"):
        list(Source([tmp_path / "a.xlsx"]))


def test_excels_row_limit_is_an_error_and_not_a_cut(tmp_path):
    (tmp_path / "a.csv").write_text(f"text\n{LUNG}", "utf-8")
    [document] = Source([tmp_path / "a.csv"])
    document.origin = document.origin._replace(line=document.origin.line._replace(at=1_048_576))
    with pytest.raises(HanmedError, match="1,048,576 rows"):
        Output(tmp_path / "out.xlsx", []).write([document], ["X"])


def test_a_result_workbook_is_pleasant_to_work_in(cli, tmp_path):
    (tmp_path / "a.csv").write_text(f"标题\n序号,描述\n1,{NORMAL}\n2,考虑恶性肿瘤。", "utf-8")
    cli("extract", "tumor", "a.csv", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A3", "A2:AD4")
    assert sheet.column_dimensions["B"].width > 60 > sheet.column_dimensions["A"].width
    assert [(cell.value, cell.fill.fill_type) for cell in sheet["D"][2:]] == [("否", None), ("是", "solid")]
