"""A package insert's product, ingredients and interactions, and tables with a column for each section."""

import csv

import pyarrow.parquet
import pytest

from hanmed.formats.reading import Source
from hanmed.tasks.insert.herbs import attributes_of

INSERT = """【药品名称】
通用名称：和胃消积颗粒
汉语拼音：Hewei Xiaoji Keli
【成份】炒莱菔子50g、元胡（醋制）30g、山楂。辅料为蔗糖、糊精。
【功能主治】消食和胃。用于胃脘胀痛。
【规格】每袋装5g
【用法用量】开水冲服。一次1袋，一日3次。
【禁忌】孕妇禁用。
【注意事项】饮食宜清淡，忌辛辣食物。哮喘患者慎用。
【药物相互作用】不宜与华法林同时使用。
【贮藏】密封。
【有效期】24个月
【批准文号】国药准字Z20990001
【生产企业】企业名称：示例制药有限公司 生产地址：某地"""


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_the_product_is_as_the_insert_writes_it(tcm):
    product = dict(tcm(INSERT).product)
    assert product.pop("sections")["禁忌"] == "孕妇禁用。"
    assert product == {
        "name": "和胃消积颗粒",
        "approval_number": "国药准字Z20990001",
        "maker": "示例制药有限公司",
        "specification": "每袋装5g",
        "dosage": "开水冲服。一次1袋，一日3次。",
        "storage": "密封。",
        "shelf_life": "24个月",
    }


def test_excipients_and_interactions(tcm):
    roles = {entity.text: entity.attributes.get("role") for entity in tcm(INSERT).entities}
    assert [roles[text] for text in ("山楂", "蔗糖", "糊精", "华法林")] == [
        None,
        "excipient",
        "excipient",
        "interaction",
    ]


@pytest.mark.parametrize(
    ("text", "length", "expected"),
    [
        ("炒莱菔子、", 4, ("莱菔子", "炒", None)),
        ("莱菔子(炒)50g", 3, ("莱菔子", "炒", "50g")),
        ("莱菔子(炒) 50g", 6, ("莱菔子", "炒", "50g")),
        ("醋元胡9克", 3, ("延胡索", "醋", "9克")),
        ("地榆炭", 3, ("地榆", "炒炭", None)),
        ("生姜", 2, ("生姜", None, None)),
        ("熟地", 2, ("熟地黄", None, None)),
        ("盐酸小檗碱0.1g", 5, ("盐酸小檗碱", None, "0.1g")),
    ],
)
def test_a_herbs_name_processing_and_amount(text, length, expected):
    assert tuple(attributes_of(text, 0, length).values()) == expected


def test_a_table_with_a_column_for_each_section(cli, tmp_path):
    table = [
        ["药品名称", "处方", "主治", "禁忌", "备注"],
        ["示例丸", "党参80g 白术（炒）40g", "头晕，乏力。", "高血压患者。", "1"],
    ]
    (tmp_path / "in.csv").write_text("\n".join(map(",".join, table)), "utf-8")
    cli("extract", "tcm", "in.csv", "-o", "out.csv")
    [row] = rows_of(tmp_path / "out.csv")
    assert (row["处方"], row["适应"], row["组成"]) == (table[1][1], "头晕,乏力", "党参80g,白术(炒)40g")
    assert "高血压" in row["禁忌 (2)"]


def test_the_product_survives_parquet(cli, tcm, tmp_path):
    cli("extract", "tcm", "--text", INSERT, "-o", "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["product"][0]["name"].as_py() == "和胃消积颗粒"
    [document] = Source([tmp_path / "out.parquet"], labels="if_any")
    assert document.product == tcm(INSERT).product


def test_the_graph(cli, tmp_path):
    (tmp_path / "in").mkdir()
    other = "【药品名称】示例片\n【成份】延胡索。\n【功能主治】用于哮喘。\n【注意事项】风寒感冒者不适用。"
    for name, text in {"a": INSERT, "b": other}.items():
        (tmp_path / "in" / f"{name}.txt").write_text(text, "utf-8")
    cli("extract", "tcm", "in", "-o", "graph", "--to", "graph")
    names = {row["id:ID"]: row["name"] for row in rows_of(tmp_path / "graph/nodes.csv")}
    assert len(set(names.values())) == len(names)
    edges = {}
    for row in rows_of(tmp_path / "graph/edges.csv"):
        edges.setdefault((names[row[":START_ID"]], row[":TYPE"]), set()).add(names[row[":END_ID"]])
    assert edges["和胃消积颗粒", "CONTAINS"] == {"莱菔子", "延胡索", "山楂"}
    assert edges["和胃消积颗粒", "HAS_EXCIPIENT"] == {"蔗糖", "糊精"}
    assert edges["和胃消积颗粒", "INTERACTS_WITH"] == {"华法林"}
    assert edges["和胃消积颗粒", "AVOID_WITH"] == {"辛辣"}
    assert edges["示例片", "CONTAINS"] == {"延胡索"}
    assert "感冒" not in edges["示例片", "CONTRAINDICATED_IN"]
