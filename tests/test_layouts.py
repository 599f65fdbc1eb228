"""Tables as hospitals export them: every piece is read, or named."""

import csv
import io

import openpyxl
import pytest
import xlwt
from conftest import Reading

from hanmed.formats.tables.numbers import as_shown
from hanmed.formats.tables.patients import patient_id

MASS, NORMAL = "右肺上叶见肿块，大小约3.2cm×2.7cm。", "双肺纹理清晰，未见异常。"
LUNG = MASS + "右肺上叶癌。"


@pytest.fixture
def table(tmp_path):
    """Reads rows, saved in one of the ways that a table can be."""

    def read(rows, suffix="xlsx", merges=(), **options):
        path = tmp_path / f"a.{suffix}"
        if suffix == "csv":
            with path.open("w", encoding="gb18030", newline="") as stream:
                csv.writer(stream).writerows(rows)
            return Reading(path, **options)
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, own in (rows if isinstance(rows, dict) else {"s": rows}).items():
            sheet = book.create_sheet(name)
            for row in own:
                sheet.append(row)
        for merge in merges:
            sheet.merge_cells(merge)
        book.save(path)
        return Reading(path, **options)

    return read


@pytest.fixture
def file(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Reading(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "heading",
    [
        "检查结果",
        "诊断意见：",
        "影像诊断:",
        "*结论",
        "诊断(必填)",
        "病理结果",
        "超声提示",
        "【印象】",
        "診斷意見",
        "临床病理诊断",
        "ZDYJ",
    ],
)
def test_an_impression_under_any_usual_heading_is_read(table, heading):
    read = table([["住院号：", "检查所见：", heading], ["A1", MASS, "胃窦癌"]], "csv")
    assert read.texts == [f"{MASS}\n胃窦癌"] and read.notes == [f"a.csv: reading the text in 检查所见：, {heading}."]


def test_all_the_parts_of_a_pathology_report_are_read_and_not_the_request(table):
    read = table([["临床诊断", "病理诊断", "肉眼所见", "镜下所见"], ["肝癌", "胃窦癌", MASS, NORMAL]])
    assert read.texts == [f"{MASS}\n{NORMAL}\n胃窦癌"] and "although they have text: 临床诊断" in read.notes[0]


@pytest.mark.parametrize("terse", ["胃窦癌", "未见异常", "肝Ca", "脂肪肝，胆囊结石", "右乳术后"])
@pytest.mark.parametrize("first", ["检查所见", "描述"])
def test_an_unknown_column_of_short_findings_is_a_question(table, first, terse):
    read = table([["科室", first, "ZD"], ["肿瘤科", MASS, ""], ["肿瘤科", NORMAL, terse]])
    assert not read.texts and f"{first} and ZD could be" in read.errors[0]


def test_columns_known_to_be_something_else_are_no_question(table):
    header = ["姓名", "申请科室", "临床诊断", "家庭住址", "送检", "描述"]
    assert table([header, ["某", "肿瘤内科", "肺癌", "某市，某街", "肿瘤一病区", LUNG]]).texts == [LUNG]


def test_a_settled_text_column_runs_and_names_the_others(table):
    read = table([["text", "备注"], [NORMAL, LUNG]])
    assert (read.texts, read.errors) == ([NORMAL], []) and "although they have text: 备注" in read.notes[0]


def test_a_column_that_is_filled_only_far_down_is_named(table):
    read = table([["描述", "补充"], *[[NORMAL, ""]] * 300, [NORMAL, "胃窦癌"]], "csv")
    assert len(read.texts) == 301 and "the column 补充 has medical text from row 302" in read.errors[0]


def test_a_terse_sheet_is_read_or_else_is_a_question(table):
    sheets = {
        "一": [["报告"], [LUNG]],
        "二": [["号", "结论"], [1, "胃癌"]],
        "三": [["号", "ZD"], [1, "肝癌"]],
        "四": [["号"], [1]],
    }
    read = table(sheets)
    assert read.texts == [LUNG, "胃癌"] and "sheet 三: not read, although it has medical text" in read.errors[0]
    assert "a.xlsx, sheet 四: not read, since no text column was found." in read.notes
    assert table(sheets, text_columns=["ZD"]).texts == [LUNG, "胃癌", "肝癌"]


def test_discharge_diagnoses_alone_are_the_text(table):
    assert table([["病案号", "科室", "出院诊断"], ["01", "肿瘤科", "胃窦癌"], ["02", "内科", "高血压"]]).texts == [
        "胃窦癌",
        "高血压",
    ]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_header_of_two_rows(table, suffix):
    rows = [
        ["某院报告导出"],
        ["住院号", "姓名", "检查报告", ""],
        ["", "", "检查所见", "诊断意见"],
        ["A1", "某", MASS, "肺癌"],
    ]
    [document] = table(rows, suffix, merges=["A2:A3", "B2:B3", "C2:D2"]).documents
    assert (document.text, document.meta) == (f"{MASS}\n肺癌", {"住院号": "A1", "姓名": "某"})


@pytest.mark.parametrize(
    "first", [["ZY001", "张某", "右肺癌伴肝转移"], ["甲", "张某", "待查"], ["无", "张某", "未见异常"]]
)
def test_without_a_header_the_first_row_is_a_record(table, first):
    assert table([first, ["乙", "李某", LUNG]], "csv").texts == [first[2], LUNG]


@pytest.mark.parametrize(
    "first",
    [
        ["张某", "11010119600101001X", "肺癌", "肺癌"],
        ["张某", "男", "待查", "同前"],
        ["姓名", "张某", "身份证号", "110101196001011234"],
        ["Z1", "张某明", "CT", "正常"],
    ],
)
def test_no_message_quotes_a_row(table, file, first):
    assert "among A, B, C, D." in table([first, ["李某", "女", MASS, LUNG]], "csv").errors[0]
    assert "张某" not in file("a.json", '{"张某": "肺癌", "李某": "胃癌"}').errors[0]


def test_one_report_over_several_rows_and_one_patient_over_several_reports(table):
    rows = [["住院号", "日期", "报告"], ["A1", "2024-01-02", MASS], ["", "", "肺癌"], ["", "2024-05-06", NORMAL]]
    read = table([*rows, ["合计", 2], ["审核医师：某", "", "打印时间：2024-06-01"]], merges=["A2:A4", "B2:B3"])
    assert [(d.text, *d.meta.values()) for d in read.documents] == [
        (f"{MASS}\n肺癌", "A1", "2024-01-02"),
        (NORMAL, "A1", "2024-05-06"),
    ]
    assert "rows 5, 6 not read: totals, signatures" in read.notes[1]


def test_a_merged_ward_joins_no_patients(table):
    assert table([["科室", "报告"], ["内科", LUNG], ["", NORMAL]], merges=["A2:A3"]).texts == [LUNG, NORMAL]


def test_a_header_further_down_is_no_record_and_is_followed(table):
    rows = [["住院号", "报告"], ["A1", LUNG], ["住院号", "报告"], ["A2", NORMAL], ["结论", "住院号"], ["胃癌", "A3"]]
    assert [(d.meta["住院号"], d.text) for d in table(rows).documents] == [("A1", LUNG), ("A2", NORMAL), ("A3", "胃癌")]


def test_two_thousand_repeated_headings(table):
    [document] = table([["text", *["值"] * 2000], [LUNG, *range(2000)]]).documents
    assert document.meta["值 (2000)"] == 1999


HTML = f"""<html><body><table><tr><td><table>
<tr><th rowspan=2>住院号<th colspan=2>报告<tr><th>所见<th>结论
<tr><td>007<td>{MASS}<td>肺癌<br>肝转移&nbsp;</table></table>"""
XML = f"""<?xml version="1.0" encoding="GB2312"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="id"><NumberFormat ss:Format="000"/></Style></Styles><Worksheet ss:Name="s"><Table>
<Row><Cell><Data ss:Type="String">住院号</Data></Cell><Cell ss:Index="3"><Data ss:Type="String">报告</Data></Cell></Row>
<Row ss:Index="3"><Cell ss:StyleID="id" ss:MergeAcross="1"><Data ss:Type="Number">7</Data></Cell>
<Cell><Data ss:Type="String">{MASS}&#10;肺癌&#10;肝转移</Data></Cell></Row></Table></Worksheet></Workbook>"""
TABS = f'住院号\t报告\r\n007\t"{MASS}\n肺癌\n肝转移"\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"), [("a.xls", HTML), ("a.xls", XML), ("a.xls", TABS), ("a.txt", TABS)], ids=range(4)
)
def test_tables_under_another_name(file, name, content, encoding):
    [document] = file(name, content.encode(encoding)).documents
    assert (document.text, document.meta) == (f"{MASS}\n肺癌\n肝转移", {"住院号": "007"})


@pytest.mark.parametrize(
    "text",
    [
        f"姓名\t张某\n检查所见\t{MASS}\n诊断意见\t肺癌",
        f"出院诊断：{LUNG}\n项目\t结果\n心电图\t正常\n超声\t未见异常",
        "1,肺癌\n2,肝转移\n3,高血压",
    ],
    ids=["a form", "a table within", "a list"],
)
def test_one_report_with_separators_stays_one(file, text):
    assert file("a.txt", text).texts == [text]


@pytest.mark.parametrize(
    ("damaged", "line"),
    [
        (f'A1,x,"{NORMAL}\nA2,x,{LUNG}\nA3,x,余同前"', 2),
        (f'A1,x,"{NORMAL}\nA2,x,{LUNG}\nA3,x,"余同前"', 2),
        (f'A1,x,"{NORMAL}\nA2,x,{LUNG}', 2),
        (f"A1,{NORMAL}\nA2,x,{LUNG}", 2),
        (f"A2,x,{LUNG}\nA1,x,{NORMAL},多余", 3),
        (f"A1,x,{NORMAL}\udcb7\nA2,x,{LUNG}", 2),
    ],
    ids=["two stray quotes", "a stray and a pair", "one stray quote", "too short", "too long", "a cut character"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_a_damaged_line_is_named_and_no_patient_gets_anothers_text(file, damaged, line, encoding):
    read = file("a.csv", f"住院号,备注,报告\n{damaged}\nA4,x,{NORMAL}\n".encode(encoding, "surrogateescape"))
    found = {document.meta["住院号"]: document.text for document in read.documents}
    assert (found["A2"], found["A4"], "A1" in found) == (LUNG, NORMAL, False)
    assert [error.split(":")[0] for error in read.errors] == [f"a.csv, line {line}"]


def test_a_line_that_goes_on_from_the_one_above_leaves_that_unread(file, tumor):
    read = file("a.csv", f"住院号,报告\nA1,{NORMAL}\n胃窦癌\nA2,{NORMAL}\n")
    assert [document.status for document in tumor.pipe(read.documents)] == [
        "unread",
        "none",
    ] and "line 3" in read.errors[0]


@pytest.mark.parametrize("text", ["1,肺癌\n2,肝转移", "肝大,脾大\n腹水,肺癌", f"{MASS}\n2024,复查"])
def test_a_rightly_quoted_cell_of_several_lines_is_no_damage(table, text):
    read = table([["序号", "报告"], [1, text], [2, LUNG]], "csv")
    assert (read.texts, read.errors) == ([text, LUNG], [])


@pytest.mark.parametrize(
    "cell",
    ["-", "--", "/", "NULL", "(null)", "N/A", "#N/A", "\\N", "nan", "无", "暂无", "不详", "０", 0, "000000", None],
)
def test_a_placeholder_is_no_patients_id(cell):
    assert patient_id(cell) == ""


@pytest.mark.parametrize("cell", ["000123", "A0", "10", "无锡01234", "张某"])
def test_an_id_is(cell):
    assert patient_id(cell) == cell


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (123.0, "000000", "000123"),
        (1234567.0, "000000", "1234567"),
        (123.0, '"ZY"0000', "ZY0123"),
        (1234567.0, r"000\-0000_ ;@", "123-4567"),
        (123.0, "0.00", 123),
        (60.0, '0"岁"', 60),
        (0.35, "0%", 0.35),
        (2024031500000120.0, "0", "2024031500000120"),
    ],
)
def test_a_number_reads_as_its_user_sees_an_id(value, code, shown):
    assert as_shown(value, code) == shown


def test_an_old_workbook_keeps_its_ids_formats_and_hidden_columns(file, cli):
    book = xlwt.Workbook()
    sheet = book.add_sheet("s")
    for column, (heading, value, code) in enumerate(
        [("住院号", 123, "000000"), ("Ki67", 0.35, "0%"), ("报告", LUNG, "@")]
    ):
        sheet.write(0, column, heading)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=code))
    sheet.col(0).hidden = True
    book.save(content := io.BytesIO())
    assert file("a.xls", content.getvalue()).documents[0].meta == {"住院号": "000123", "Ki67": 0.35}
    cli("extract", "tumor", "a.xls", "-o", "out.xlsx")
    written = openpyxl.load_workbook("out.xlsx").active
    assert (written["A2"].value, written["B2"].number_format, written.column_dimensions["A"].hidden) == (
        "000123",
        "0%",
        True,
    )
