"""Word, PDF, HTML and the knowledge graph."""

import csv
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

import docx
import pytest
from conftest import ROOT, Reading, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from hanmed import Document, Entity, HanmedError, tasks
from hanmed.formats.pdf import unwrapped
from hanmed.formats.reading import Source
from hanmed.formats.writing import Output

REPORT = "两肺纹理增多，气管居中，心影不大，胸腔未见积液。"
REPORT += "右肺上叶见肿块，大小约3.2cm×2.7cm，边缘毛糙。右肺上叶癌，纵隔淋巴结转移。"


def word(path, rows):
    document = docx.Document()
    document.add_paragraph("影像报告")
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return document, table, path


def test_a_word_form_is_one_record_with_its_table_and_tracked_insertions(tmp_path):
    document, table, path = word(tmp_path / "a.docx", [["检查所见", REPORT], ["诊断意见", "肺癌。"], ["已审核", ""]])
    table.cell(2, 0).merge(table.cell(2, 1))
    run = document.add_paragraph("补充：").add_run("肝转移。")._r
    inserted = docx.oxml.OxmlElement("w:ins")
    run.addprevious(inserted)
    inserted.append(run)
    document.save(path)
    assert [d.text for d in Source([path])] == [
        f"影像报告\n检查所见\t{REPORT}\n诊断意见\t肺癌。\n已审核\n补充：肝转移。"
    ]


def test_a_word_table_of_many_patients_is_a_record_a_row(tmp_path):
    document, _, path = word(tmp_path / "a.docx", [["住院号", "报告"], ["001", REPORT], ["002", "未见异常。"]])
    document.save(path)
    assert [(d.meta, d.text) for d in Source([path])] == [
        ({"住院号": "001"}, REPORT),
        ({"住院号": "002"}, "未见异常。"),
    ]


def in_control(element):
    control, content = docx.oxml.OxmlElement("w:sdt"), docx.oxml.OxmlElement("w:sdtContent")
    element.addprevious(control)
    control.append(content)
    content.append(element)


def test_content_controls_around_a_run_paragraph_cell_row_or_table(tmp_path):
    document, table, path = word(tmp_path / "a.docx", [["检查所见", REPORT], ["诊断意见", "肺癌。"]])
    [title] = document.paragraphs
    for element in [title.runs[0]._r, title._p, table.cell(0, 1)._tc, table.rows[1]._tr, table._tbl]:
        in_control(element)
    document.save(path)
    assert Reading(path).texts == [f"影像报告\n检查所见\t{REPORT}\n诊断意见\t肺癌。"]


@pytest.mark.parametrize(("first", "count"), [("检查项目", 1), ("住院号", 3)])
def test_the_paragraphs_around_a_table_are_read(tmp_path, first, count):
    document, _, path = word(tmp_path / "a.docx", [[first, "结论"], ["甲", "肝囊肿。"], ["乙", "未见异常。"]])
    document.add_paragraph("出院诊断：胃窦癌。")
    document.save(path)
    texts = Reading(path).texts
    assert len(texts) == count and "肝囊肿" in texts[0] and texts[-1].endswith("胃窦癌。")


def test_a_word_cell_merged_down_a_thousand_rows(tmp_path):
    document, table, path = word(tmp_path / "a.docx", [["住院号", "报告"]])
    for number in range(1000):
        cells = table.add_row().cells
        cells[0].text, cells[1].text = "" if number else "001", "未见异常。"
        cells[0]._tc.vMerge = "continue" if number else "restart"
    document.save(path)
    assert [(d.meta, d.text.count("未见")) for d in Reading(path).documents] == [({"住院号": "001"}, 1000)]


def test_a_scan_pasted_into_word_is_named(tmp_path, tumor):
    document, _, path = word(tmp_path / "a.docx", [["姓名", "某"]])
    Image.new("L", (20, 28)).save(tmp_path / "scan.png")
    document.add_picture(str(tmp_path / "scan.png"), width=docx.shared.Cm(15))
    document.save(path)
    read = Reading(path)
    assert "a large picture" in read.errors[0] and tumor(read.documents[0]).status == "unread"


def pdf(path, pages, scanned=()):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(str(path))
    for number, lines in enumerate(pages, 1):
        canvas.setFont("STSong-Light", 12)
        if number in scanned:
            canvas.drawInlineImage(Image.new("L", (20, 20)), 0, 0, 590, 840)
        if lines is None:
            canvas.drawInlineImage(Image.new("L", (20, 20)), 50, 500)
        for at, line in enumerate([*lines, f"第{number}页"] if lines else []):
            canvas.drawString(50, 800 - 20 * at, line)
        canvas.showPage()
    canvas.save()
    return path


@pytest.mark.parametrize("width", range(19, 31, 2))
def test_a_pdfs_wraps_and_pages_cut_no_entity(tmp_path, tumor, width):
    lines = [REPORT[at : at + width] for at in range(0, len(REPORT), width)]
    [document] = tumor.pipe(Source([pdf(tmp_path / "a.pdf", [["影像报告", *lines[:2]], lines[2:]])]))
    assert document.fields == tumor(REPORT).fields and document.text.startswith("影像报告\n")


@given(st.lists(st.text("肺癌，。【：a1", min_size=1, max_size=30), max_size=8))
def test_unwrapping_changes_only_line_ends(lines):
    assert "".join(unwrapped(lines).split()) == "".join(lines)


@pytest.mark.parametrize(("pages", "number"), [([None], 1), ([[REPORT], None], 2)])
def test_a_scanned_pdf_is_named_as_such(tmp_path, pages, number):
    with pytest.raises(HanmedError, match=f"page {number} is scanned"):
        list(Source([pdf(tmp_path / "a.pdf", pages)]))


@pytest.mark.parametrize("stamp", [["扫描仪 创建"], ["某某肿瘤医院病理报告单", "复印件与原件一致"], ["- 2 -"]])
def test_a_scanned_page_with_a_stamp_is_named_and_the_others_are_read(tmp_path, tumor, stamp):
    read = Reading(pdf(tmp_path / "a.pdf", [["双肺未见异常。"], stamp], scanned=[2]))
    assert "双肺未见异常。" in read.texts[0] and [error[:24] for error in read.errors] == ["a.pdf: page 2 is scanned"]
    assert tumor(read.documents[0]).status == "unread"


def test_a_scan_with_its_text_layer_is_read(tmp_path):
    read = Reading(pdf(tmp_path / "a.pdf", [["右肺上叶癌，纵隔淋巴结转移。"]], scanned=[1]))
    assert (read.texts, read.errors) == (["右肺上叶癌，纵隔淋巴结转移。"], [])


@pytest.mark.parametrize("second", [["某某肿瘤医院", "CT 室"], ["姓名：某某（续）"], []])
def test_running_headers_and_footers_split_no_sentence(tmp_path, second):
    start, foot = "两肺纹理增多，气管居中，心影不大，双肺未见", "本报告仅供临床参考"
    [text] = Reading(
        pdf(tmp_path / "a.pdf", [["某某肿瘤医院", "CT 室", start, foot], [*second, "恶性征象。", foot]])
    ).texts
    assert f"{start}恶性征象。" in text and all(text.count(line) == 1 for line in [*second, foot])


def test_many_threads_read_pdf_files_at_once(tmp_path):
    path = pdf(tmp_path / "a.pdf", [[REPORT[:20]], [REPORT[20:40]]])
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: Reading(path).texts[0], range(400))) == {REPORT[:40]}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(path.read_bytes().decode())

    def handle_starttag(self, tag, attributes):
        self.tags.update([tag, *(name for name, _ in attributes)])

    def handle_data(self, data):
        self.text += data


@given(st.lists(st.sampled_from(["<script>", '"', "'", "&amp;", "<img src=x onerror=y>", "肺", "</p>"]), min_size=1))
def test_a_users_text_stays_text_in_the_page(tmp_path_factory, parts):
    text, path = "".join(parts), tmp_path_factory.getbasetemp() / "page.html"
    entity = Entity(0, 1, text, text[:1], 1.0, {"name": text})
    document = Document(text, id=text, meta={text: text}, entities=[entity], fields={text: [text]})
    Output(path, []).write([document], [text])
    page = Page(path)
    assert page.text.count(text) >= 6 and "mark" in page.tags
    assert not page.tags & {"script", "img", "src", "href", "onerror"}


def test_the_graph_has_a_product_per_approval_number_and_typed_edges(cli, tmp_path):
    insert = (ROOT / "examples/inserts/granules.txt").read_text(
        "utf-8"
    ) + "不宜同时服用藜芦。\n【批准文号】国药准字Z00000001"
    write_jsonl(
        tmp_path / "a.jsonl", [{"text": insert}, {"text": insert.replace("Z0", "Ｚ０")}, {"text": "用于痛经。"}]
    )
    (tmp_path / "terms.toml").write_text('[force]\nDRUG_INGREDIENT = ["藜芦"]', "utf-8")
    cli("extract", "tcm", "a.jsonl", "--terms", "terms.toml", "-o", "graph", "--to", "graph")
    nodes, edges = (
        list(csv.DictReader(Path("graph", f"{n}.csv").read_text("utf-8").splitlines())) for n in ("nodes", "edges")
    )
    assert [(n["name"], n["approval"]) for n in nodes if n[":LABEL"] == "Product"] == [
        ("舒月调经颗粒", "国药准字Z00000001"),
        ("3", ""),
    ]
    ids = [node["id:ID"] for node in nodes]
    assert len(set(ids)) == len(ids) and {edge[end] for edge in edges for end in (":START_ID", ":END_ID")} <= set(ids)
    typed = {edge[":END_ID"].split(":")[1]: (edge[":TYPE"], edge["sentence"]) for edge in edges}
    assert typed["孕妇"] == ("CONTRAINDICATED_IN", "【注意事项】孕妇禁用。")
    assert [typed[name][0] for name in ("当归", "痛经", "藜芦")] == ["CONTAINS", "TREATS", "INTERACTS_WITH"]


@given(st.lists(st.text('肺癌,"=\n【】;\\ ', min_size=1, max_size=12), min_size=1, max_size=4))
def test_any_text_gives_a_graph_of_whole_lines_and_known_nodes(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("graph")
    documents = [Document(text, id=text, entities=[Entity(0, len(text), "SYMPTOM", text)]) for text in texts]
    Output(folder, [], "graph").write(documents, [], tasks.named("tcm"))
    nodes, edges = (
        [*csv.reader((folder / f"{n}.csv").read_text("utf-8").splitlines())][1:] for n in ("nodes", "edges")
    )
    assert {len(node) for node in nodes} == {4} and all(len(edge) == 5 for edge in edges)
    assert {end for edge in edges for end in edge[:2]} <= {node[0] for node in nodes}


@given(st.lists(st.text("肺癌<&💊\t a", max_size=8), max_size=4))
def test_any_paragraphs_survive_word(tmp_path_factory, paragraphs):
    document, path = docx.Document(), tmp_path_factory.getbasetemp() / "any.docx"
    for paragraph in ["起", *paragraphs, "止"]:
        document.add_paragraph(paragraph)
    document.save(path)
    assert [found.text for found in Source([path])] == ["\n".join(["起", *paragraphs, "止"])]
