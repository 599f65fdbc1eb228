"""A user's workbook comes back as it was. XlsxWriter makes it as Excel would, and openpyxl reads the result."""

import os
import re
import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter
from conftest import Reading

LUNG, NORMAL = "右肺上叶癌，纵隔淋巴结转移。\x04", "双肺纹理清晰，未见异常。"


def elaborate(path, id_format="000000", **options):
    with xlsxwriter.Workbook(path, options) as book:
        sheet, other = book.add_worksheet("报告"), book.add_worksheet("对照")
        styles = [book.add_format({"num_format": code}) for code in (id_format, "0%", "yyyy-mm-dd")]
        sheet.merge_range("A1:F1", "一月", book.add_format({"bold": True, "bg_color": "#FF0000"}))
        sheet.write_row("A2", ["住院号", "Ki67", "日期", "身份证", "公式", "报告"])
        for row, text in enumerate([LUNG, NORMAL], 2):
            for column, value in enumerate([121 + row, 0.35, datetime(2024, 3, 15)]):
                sheet.write(row, column, value, styles[column])
            sheet.write(row, 3, "110101196001010010")
            sheet.write_formula(row, 4, f"=B{row + 1}*2", None, 0.7)
            sheet.write(row, 5, text)
            sheet.write_blank(row, 7, None, styles[1])
        sheet.set_column("D:D", None, None, {"hidden": True})
        sheet.set_column("F:XFD", 33)
        sheet.set_row(3, None, None, {"hidden": True})
        sheet.write_comment("A3", "已电话随访")
        sheet.autofilter("A2:F4")
        sheet.conditional_format(
            "B3:B4", {"type": "cell", "criteria": ">", "value": 0, "format": book.add_format({"italic": True})}
        )
        other.write_formula("A1", "=报告!A3", None, 123)
        other.hide()
    return path


def assert_kept(sheet, id_format="000000"):
    assert [(cell.value, cell.number_format) for cell in sheet[3][:3]] == [
        (123, id_format),
        (0.35, "0%"),
        (datetime(2024, 3, 15), "yyyy-mm-dd"),
    ]
    assert (sheet["E3"].value, sheet["A3"].comment.text, str(sheet.merged_cells)) == ("=B3*2", "已电话随访", "A1:F1")
    assert sheet.column_dimensions["D"].hidden and sheet.row_dimensions[4].hidden
    assert (sheet["A1"].font.b, sheet["A1"].fill.fgColor.rgb, int(sheet.column_dimensions["F"].width)) == (
        True,
        "FFFF0000",
        33,
    )
    assert [rule.dxf.font.i for own in sheet.conditional_formatting for rule in own.rules] == [True]
    assert [cell.value for cell in sheet["G"]] == [None, "状态", "恶性", "无"]
    assert sheet.auto_filter.ref == f"A2:{sheet.cell(4, sheet.max_column).coordinate}"


def test_nothing_is_lost_and_our_columns_and_sheet_are_added(cli, tmp_path):
    path = elaborate(tmp_path / "a.xlsx")
    cli("extract", "tumor", path, "--patient-column", "住院号", "-o", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert_kept(book["报告"])
    assert (book["对照"].sheet_state, book["对照"]["A1"].value, book["患者"]["A2"].value) == (
        "hidden",
        "=报告!A3",
        "000123",
    )
    with zipfile.ZipFile(path) as before, zipfile.ZipFile("out.xlsx") as after:
        changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed == {
        "[Content_Types].xml",
        "xl/_rels/workbook.xml.rels",
        "xl/styles.xml",
        "xl/workbook.xml",
        "xl/worksheets/sheet1.xml",
    }
    assert Reading(tmp_path / "out.xlsx", text_columns=["报告"]).texts[:2] == [LUNG, NORMAL]


def test_so_is_each_of_several(cli, tmp_path):
    elaborate(tmp_path / "a.xlsx")
    elaborate(tmp_path / "b.xlsx", "0000000000", date_1904=True)
    (tmp_path / "c.csv").write_text(f"报告\n{LUNG}", "utf-8")
    notes = cli("extract", "tumor", "a.xlsx", "b.xlsx", "c.csv", "-o", "out.xlsx").err
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames == ["报告", "对照", "报告 (2)", "对照 (2)", "c"]
    assert_kept(book["报告"])
    assert_kept(book["报告 (2)"], "0000000000")
    # As a formula, it would now read the first workbook's sheet.
    assert (book["对照 (2)"]["A1"].value, book["对照 (2)"].sheet_state) == (123, "hidden") and "1 formulas" in notes
    assert [sheet.sheet_view.tabSelected for sheet in book] == [True, None, None, None, None]


def test_in_other_outputs_an_id_reads_as_its_user_sees_it(cli, tmp_path):
    cli("extract", "tumor", elaborate(tmp_path / "a.xlsx"), "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines()[1].startswith("000123,")


def test_a_page_does_not_show_a_hidden_column(cli, tmp_path):
    cli("extract", "tumor", elaborate(tmp_path / "a.xlsx"), "-o", "out.html")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "000123" in page and "110101196001010010" not in page


def test_an_excel_table_takes_in_our_columns(cli, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().add_table(
            "A1:B2", {"data": [["A1", LUNG]], "columns": [{"header": "号"}, {"header": "报告"}]}
        )
    cli("extract", "tumor", "a.xlsx", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    [table] = sheet.tables.values()
    assert table.ref == table.autoFilter.ref == sheet.dimensions and table.column_names == [
        cell.value for cell in sheet[1]
    ]


def test_a_sheet_with_prefixes_and_no_cell_addresses(cli, tmp_path):
    """As .NET's own library writes one."""
    book = openpyxl.Workbook()
    book.active.append(["报告"])
    book.active.append([LUNG[:-1]])
    book.save(tmp_path / "plain.xlsx")
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as odd:
        for name in plain.namelist():
            content = plain.read(name)
            if name.endswith("sheet1.xml"):
                content = re.sub(rb' r="\w+"', b"", re.sub(rb"<(/?)(?=\w)", rb"<\1x:", content)).replace(
                    b"xmlns=", b"xmlns:x="
                )
            odd.writestr(name, content)
    cli("extract", "tumor", "a.xlsx", "-o", "out.xlsx")
    assert [row[:2] for row in openpyxl.load_workbook("out.xlsx").active.values] == [
        ("报告", "状态"),
        (LUNG[:-1], "恶性"),
    ]


def test_a_sheet_name_is_cut_as_excel_counts(cli, tmp_path):
    (tmp_path / f"{'𠮷' * 20}.csv").write_text(f"报告\n{LUNG}", "utf-8")
    cli("extract", "tumor", f"{'𠮷' * 20}.csv", "-o", "out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").sheetnames == ["𠮷" * 15]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits")
def test_more_tables_than_open_files(command, tmp_path):
    import resource

    (tmp_path / "in").mkdir()
    for number in range(100):
        (tmp_path / f"in/{number}.csv").write_text(f"报告\n{LUNG}", "utf-8")
    command(
        "extract",
        "tumor",
        "in",
        "-o",
        "out.xlsx",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    )
    assert len(openpyxl.load_workbook(tmp_path / "out.xlsx").sheetnames) == 100
