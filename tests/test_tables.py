"""CSV and Parquet, and the patients' table."""

import csv
import json
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from hanmed import Document, HanmedError
from hanmed.formats.reading import Source
from hanmed.formats.tables.dates import read_date
from hanmed.formats.writing import Output

LUNG, NORMAL = "右肺上叶癌,纵隔淋巴结转移;随诊。", "双肺纹理清晰，未见异常。"
any_text = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"))


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as stream:  # noqa: PTH123
        return list(csv.reader(stream))


@pytest.mark.parametrize("separator", ",\t;|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("top", ["", "放射科导出\r\n\r\n", "sep={}\r\n"])
def test_a_csv_file_however_it_was_saved(tmp_path, separator, encoding, top):
    with (tmp_path / "报告.CSV").open("w", encoding=encoding, newline="") as stream:
        stream.write(top.format(separator))
        rows = [["住院号", "描述", "备注"], ["007", LUNG + "\r\n复查", ""], [], ["110101199003070011", NORMAL, "急"]]
        csv.writer(stream, delimiter=separator).writerows(rows)
    assert [(d.text, d.meta) for d in Source([tmp_path / "报告.CSV"])] == [
        (LUNG + "\r\n复查", {"住院号": "007", "备注": None}),
        (NORMAL, {"住院号": "110101199003070011", "备注": "急"}),
    ]


def test_one_column_needs_no_quotation_marks(tmp_path):
    (tmp_path / "a.csv").write_text(f"报告\n{LUNG}\n{LUNG}\n", "utf-8")
    assert [document.text for document in Source([tmp_path / "a.csv"])] == [LUNG, LUNG]


def test_the_padding_of_a_fixed_width_export_is_no_damage(tmp_path):
    (tmp_path / "a.csv").write_text(f"text,备注\n{NORMAL}\0\0,\0\0\n", "utf-8")
    assert [document.text for document in Source([tmp_path / "a.csv"])] == [NORMAL + "\0\0"]


def test_a_damaged_row_is_named_and_keeps_its_place_in_a_workbook(tmp_path, tumor):
    (tmp_path / "a.csv").write_text(f'序号,text\n1,{NORMAL}\n2,{LUNG}\n3,{NORMAL}\n4,"{NORMAL}\n5,{NORMAL}\n', "utf-8")
    errors = []
    Output(tmp_path / "out.xlsx", []).write(tumor.pipe(Source([tmp_path / "a.csv"], on_error=errors.append)), [])
    assert "line 3: 3 cells, where the table has 2" in str(errors[0])
    assert "line 5: a quotation mark is not closed" in str(errors[1])
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert [row[0] for row in rows] == ["序号", "1", "2", "3", "4", "5"] and "未读取" in rows[4]


def test_csv_keeps_the_users_cells_and_defuses_only_formulas(cli, tmp_path):
    cells = ["007", "110101199003070011", "2024/3/5", "-5.2", "++", "+/-", "=1+1", "@SUM(A1)", "-2+3", " =x"]
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([["值", "text"], *([cell, NORMAL] for cell in cells)])
    cli("extract", "tumor", "a.csv", "-o", "out.csv")
    header, *rows = read_csv("out.csv")
    assert header[:3] == ["值", "text", "状态"]
    assert [row[0] for row in rows] == cells[:6] + ["'" + cell for cell in cells[6:]]


@given(st.lists(st.tuples(any_text, any_text), min_size=1, max_size=4), st.sampled_from(["csv", "tsv", "parquet"]))
def test_any_text_survives_a_table(tmp_path_factory, records, suffix):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{suffix}"
    documents = [Document("文" + text, id="1", meta={"note": "注" + note}) for text, note in records]
    Output(path, []).write(documents, [], of_results=False)
    assert [(d.text, d.meta["note"]) for d in Source([path])] == [(d.text, d.meta["note"]) for d in documents]


def test_parquet_keeps_the_users_types_and_has_one_schema_for_results(cli, tmp_path):
    own = pa.table(
        {
            "住院号": ["007", None],
            "年龄": pa.array([63, None], pa.int8()),
            "费用": [Decimal("1.50"), None],
            "时间": pa.array([datetime(2024, 3, 5, 8), None], pa.timestamp("ms", "UTC")),
            "描述": [LUNG, NORMAL],
        }
    )
    pq.write_table(own, tmp_path / "a.parquet")
    for model in ("tumor", "tcm"):
        cli("extract", model, "a.parquet", "-o", f"{model}.parquet")
    tumor, tcm = pq.read_table("tumor.parquet"), pq.read_table("tcm.parquet")
    assert tumor.select(own.column_names).equals(own) and tumor.schema == tcm.schema
    first = tumor.to_pylist(maps_as_pydicts="strict")[0]
    assert (first["fields"]["PRIMARY_SITE"], first["status"]) == (["右肺上叶"], "malignant")
    assert first["entities"][0]["attributes"]["icd10"] == "C34"
    scores = json.loads(cli("evaluate", "tumor", "tumor.parquet", "--text-column", "描述", "--json").out)
    assert scores["span"]["f1"] == 100
    cli("extract", "tumor", "a.parquet", "-o", "out.xlsx")


def test_nanoseconds_and_zones_need_neither_pandas_nor_a_zone_database(tmp_path):
    kinds = [pa.timestamp("ns"), pa.timestamp("ns", "Asia/Shanghai"), pa.duration("ns")]
    own = pa.table(
        {"text": [LUNG] * 2, **{str(kind): pa.array([1_710_460_800_000_000_123, 0], kind) for kind in kinds}}
    )
    pq.write_table(own, tmp_path / "a.parquet")
    bare = "import sys, zoneinfo; zoneinfo.reset_tzpath([]); sys.modules.update(pytz=None, tzdata=None)"
    (tmp_path / "pandas.py").write_text("raise ImportError", "utf-8")
    for name in ("out.parquet", "out.jsonl", "out.xlsx"):
        arguments = ["-c", f"{bare}; import hanmed.__main__", "extract", "tumor", "a.parquet", "-o", name]
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True)
    assert pq.read_table(tmp_path / "out.parquet").select(own.column_names).equals(own)
    meta = json.loads((tmp_path / "out.jsonl").read_bytes().splitlines()[0])["meta"]
    assert meta[str(kinds[1])] == "2024-03-15T00:00:00.000000123+00:00"


def test_records_with_different_keys_share_one_table(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"text": "", "a": 1, "b": 1}, {"text": "", "a": 2.5, "b": "x", "c": [1]}])
    cli("extract", "tcm", "a.jsonl", "-o", "out.parquet")
    table = pq.read_table("out.parquet").select(range(5))
    assert table.to_pydict() == {"id": ["1", "2"], "a": [1, 2.5], "b": ["1", "x"], "c": [None, "[1]"], "text": ["", ""]}


@pytest.mark.parametrize(
    "cell",
    [
        *(
            date(2024, 3, 15),
            datetime(2024, 3, 15, 8),
            20240315,
            45366,
            "45366.5",
            "20240315083000",
            "2024-03-15T08:30",
        ),
        *(
            "2024/3/15 8:30",
            "2024.3.15",
            "２０２４年３月１５日",
            "2024年03月15号",
            "24年3月15日",
            "二〇二四年三月十五日",
        ),
        *("15/03/2024", "3/15/2024"),
    ],
)
def test_dates_however_they_are_spelt(cell):
    assert read_date(cell) == date(2024, 3, 15)


@pytest.mark.parametrize("cell", [None, "", "不详", "03/04/2024", "24-03-05", "2024-13-01", 63, "2024"])
def test_an_ambiguous_date_is_not_guessed(cell):
    assert read_date(cell) is None


@given(st.dates(date(1955, 1, 1), date(2060, 1, 1)), st.sampled_from(["{}-{}-{}", "{}年{}月{}日 9时", "{}{:02}{:02}"]))
def test_any_date_reads_back(day, spelling):
    assert read_date(spelling.format(day.year, day.month, day.day)) == day
    assert read_date((day - date(1899, 12, 30)).days) == day


def test_one_row_for_each_patient_and_primary(cli, tmp_path):
    rows = [
        ["住院号", "日期", "描述"],
        ["001", "2024年6月1日", "右肺上叶见肿块，大小约4.0cm×3.1cm。右肺上叶癌，肝转移。"],
        ["002", "2024/2/2", NORMAL],
        ["００１", "20240105", "右肺上叶见肿块，大小约2.5cm×2.0cm。考虑右肺癌。"],
        ["001", "2024.9.9", "肺癌化疗后，不除外脑转移。"],
        ["003", "2023-01-01", "左乳癌术后。"],
        ["003", "03/04/2024", "右乳癌。"],
        ["", "2024-01-01", "直肠癌。"],
        ["", "2024-01-01", "直肠癌。"],
    ]
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    arguments = ["extract", "tumor", "a.csv", "--patient-column", "住院号", "--date-column", "日期", "-o"]
    cli(*arguments, "out.jsonl")
    header, lung, breast, *unknown = read_csv("out.patients.csv")
    assert dict(zip(header[:12], lung, strict=False)) == {
        "住院号": "001",
        "原发部位": "右肺上叶",
        "建议ICD-10": "C34.1",
        "侧别": "右",
        "确定性": "明确",
        "首次日期": "2024-01-05",
        "最近大小": "4.0cm×3.1cm",
        "大小日期": "2024-06-01",
        "转移部位": "肝,脑",
        "其中疑似": "脑",
        "来源行": "2,4,5",
        "冲突": "",
    }
    assert breast[3] == "双侧" and "各报告的侧别不一致" in breast[11] and "日期" in breast[11]
    assert [row[10:12] for row in unknown] == [["8", "缺少患者编号"], ["9", "缺少患者编号"]]

    cli(*arguments, "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames == ["a", "患者"] and book["患者"]["F2"].value == datetime(2024, 1, 5)
    with pytest.raises(HanmedError, match="no column 病案号 among 住院号, 日期"):
        cli("extract", "tumor", "a.csv", "--patient-column", "病案号", "-o", "other.xlsx")


def test_one_patient_with_more_reports_than_a_cell_can_list(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"id": f"{n:050}", "住院号": "1", "text": "胃窦癌。"} for n in range(700)])
    cli("extract", "tumor", "a.jsonl", "--patient-column", "住院号", "-o", "out.xlsx")
    header, row = openpyxl.load_workbook("out.xlsx")["患者"].values
    assert row[header.index("来源行")].endswith(f"{587:050},… (+112)")
