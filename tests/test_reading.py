"""Text, JSON and labelled files, as people and other tools save them."""

import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanmed import Document, Entity, HanmedError
from hanmed.core.document import fields_of
from hanmed.formats import limits, reading, records

REPORT = "右肺上叶癌，\r\n纵隔淋巴结转移。"


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(reading.Source([path], **options))


def spans(document):
    return [(entity.start, entity.text, entity.label) for entity in document.entities]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_any_usual_encoding_gives_the_same_text(tmp_path, encoding):
    line = json.dumps({"text": REPORT}, ensure_ascii=False) + "\r\n"
    assert read(tmp_path / "报告.TXT", REPORT.encode(encoding))[0].text == REPORT
    assert [d.text for d in read(tmp_path / "a.jsonl", (line + "\r\n" + line).encode(encoding))] == [REPORT] * 2


def test_a_folder_is_read_in_natural_order_without_hidden_or_lock_files(tmp_path):
    (tmp_path / "ward").mkdir()
    for name in ("10.txt", "2.txt", "ward/2.txt", "._2.txt", "~$open.xlsx", "scan.png"):
        (tmp_path / name).write_text(REPORT, "utf-8")
    assert [document.id for document in read(tmp_path)] == ["2", "10", "ward/2"]


def test_numbered_records_say_which_of_several_files_they_are_from(tmp_path):
    for name in ("a.jsonl", "b.jsonl"):
        (tmp_path / name).write_text('{"text": "", "age": NaN}\n{"id": "x", "text": ""}', "utf-8")
    assert [(d.id, d.meta) for d in read(tmp_path)][::2] == [("a:1", {"age": None}), ("b:1", {"age": None})]


def test_records_in_a_format_we_cannot_read_are_not_passed_over(tmp_path):
    for name in ("a.txt", "b.wps"):
        (tmp_path / name).write_text(REPORT, "utf-8")
    with pytest.raises(HanmedError, match=r"b\.wps: cannot read"):
        read(tmp_path)


def test_other_json_keys_travel_in_meta(tmp_path):
    [document] = read(tmp_path / "a.json", '[{"id": 7, "报告": "肺癌", "住院号": "001"}]', text_columns=["报告"])
    assert document == Document("肺癌", id="7", meta={"住院号": "001"})


@given(st.text(st.characters(), min_size=1), st.dictionaries(st.text(), st.text() | st.integers()), st.data())
def test_json_lines_read_back_as_gold(tmp_path_factory, text, meta, data):
    start = data.draw(st.integers(0, len(text) - 1))
    entities = [Entity(start, len(text), "X", text[start:])]
    document = Document(text, id="1", meta=meta, entities=entities, fields=fields_of(entities))
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    with path.open("wb") as stream:
        records.write([document], stream)
    assert len(path.read_text("utf-8").splitlines()) == 1
    assert read(path, labels="require") == [document]


def test_public_json_forms(tmp_path):
    tianchi = {
        "text": "含当归",
        "annotations": [{"label": "药物成分", "start_offset": 1, "end_offset": 3, "entity": "当归"}],
    }
    yidu = {"originalText": "患胃癌", "entities": [{"label_type": "疾病和诊断", "start_pos": 1, "end_pos": 3}]}
    assert spans(read(tmp_path / "a.json", json.dumps([tianchi]), labels="require")[0]) == [(1, "当归", "药物成分")]
    assert spans(read(tmp_path / "b.txt", "\ufeff" + json.dumps(yidu), labels="require")[0]) == [
        (1, "胃癌", "疾病和诊断")
    ]


@pytest.mark.parametrize(
    ("text", "start"),
    [("甲\r\n乙\r\n当归", 6), ("甲\r\n乙\r\n当归", 4), ("💊💊当归", 2), ("💊💊当归", 4), ("\ufeff含当归。", 2)],
    ids=["CRLF counted", "CRLF translated", "code points", "UTF-16 units", "mark counted"],
)
def test_brat_offsets_however_they_were_counted(tmp_path, text, start):
    (tmp_path / "a.ann").write_text(f"T1\tHERB {start} {start + 2}\t当归\r\n#1\tAnnotatorNotes T1\tok\n", "utf-8")
    [document] = read(tmp_path / "a.txt", text, labels="require")
    assert spans(document) == [(document.text.index("当归"), "当归", "HERB")]


def test_brat_fragments_become_entities(tmp_path):
    (tmp_path / "a.ann").write_text("T1\tSITE 0 1;3 5\t左 肺门\n", "utf-8")
    assert spans(read(tmp_path / "a.txt", "左、右肺门", labels="require")[0]) == [
        (0, "左", "SITE"),
        (3, "肺门", "SITE"),
    ]


@pytest.mark.parametrize(
    "tags", ["B-X I-X I-X O B-Y B-Y", "B-X I-X E-X O S-Y S-Y", "B-X M-X E-X O S-Y S-Y", "I-X I-X I-X O I-Y B-Y"]
)
@pytest.mark.parametrize("separator", [" ", "\t"])
def test_tag_schemes(tmp_path, tags, separator):
    record = "\r\n".join(c + separator + tag for c, tag in zip("益母草 艾姜", tags.split(), strict=True))
    first, second = read(tmp_path / "a.txt", f"{record}\r\n\r\n\r\n{record}", labels="require")
    assert first.text == second.text == "益母草 艾姜"
    assert spans(first) == spans(second) == [(0, "益母草", "X"), (4, "艾", "Y"), (5, "姜", "Y")]


@pytest.mark.parametrize(
    "content",
    [
        "益0 B-X\n母1 I-X\n草2 I-X\n10 O\n",
        "益 母 草 1\tB-X I-X I-X O\n",
        "益母草1\tB-X I-X I-X O\n",
        "益 母 草 1 ||| B-X I-X I-X O\n",
        "益\x02母\x02草\x021\tB-X\x02I-X\x02I-X\x02O\n",
        "益 B-X 母 I-X 草 I-X 1 O\n",
        "-DOCSTART- -X- O O\n\n1\t益\tB-X\n2\t母\tI-X\n3\t草\tI-X\n4\t1\tO\n",
        "益母草 n B-NP B-X\n1 m O O\n",
    ],
    ids=["Weibo", "a sentence a line", "unspaced", "bars", "Paddle", "in turn", "numbered", "CoNLL-2003"],
)
def test_other_tag_layouts(tmp_path, content):
    documents = read(tmp_path / "a.conll", content + "\n" * (content.count("\n") > 1) + content, labels="require")
    assert [(d.text, spans(d)) for d in documents] == [("益母草1", [(0, "益母草", "X")])] * 2


def test_tags_without_labels_are_words(tmp_path):
    [document] = read(tmp_path / "a.txt", "头\tB\n痛\tE\n了\tS\n", labels="require")
    assert (document.words, document.entities) == ([(0, 2), (2, 3)], [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "", "empty"),
        ("a.txt", "\ufeff \n", "empty"),
        ("a.txt", b"\x00\x01\xff\xfe\x80" * 9, "damaged"),
        ("a.txt", "机密", "no labels"),
        ("a.json", "[]", "no records"),
        ("a.jsonl", '{"text": "", "entities": []}\n{"text": "机密', "line 2: not valid JSON"),
        ("a.jsonl", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"text": "", "entities": [], "x": ' + "[" * 70 + "]" * 70 + "}", "more than 64 levels"),
        ("a.jsonl", '["机密"]', "expected an object"),
        ("a.jsonl", '{"报告": "机密"}', "no text among the keys 报告"),
        ("a.jsonl", '{"text": 5}', "must be a string"),
        ("a.jsonl", '{"text": "机密"}', "no labels"),
        ("a.jsonl", '{"text": "机密", "fields": {"X": "机密"}}', "list of strings"),
        ("a.jsonl", '{"text": "机密", "entities": [{"start": "0", "end": 1, "label": "X"}]}', "whole start"),
        ("a.jsonl", '{"text": "机密", "entities": [{"start": 0, "end": 9, "label": "X"}]}', "does not match"),
        ("a.bio", "机 B-X\n机密\n", "line 2: expected a character and its tag"),
        ("a.bio", "机 密 文 件\tB-X I-X O\n", "line 1: a sentence must have as many tags"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_name_the_cause_and_not_the_record(tmp_path, name, content, cause):
    with pytest.raises(HanmedError, match=cause) as caught:
        read(tmp_path / name, content, labels="require")
    assert name in str(caught.value) and "机密" not in str(caught.value)


def test_files_past_a_limit_are_refused_unread(tmp_path):
    with (tmp_path / "a.xlsx").open("wb") as stream:
        stream.truncate(limits.MAX_WHOLE_FILE_BYTES + 1)
    with pytest.raises(HanmedError, match="over 256 MiB"):
        read(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "x")
        archive.infolist()[0].file_size = limits.MAX_WHOLE_FILE_BYTES + 1
    with pytest.raises(HanmedError, match="unpacks to more than"):
        read(tmp_path / "a.docx")


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_a_long_file_streams_in_any_encoding(tmp_path, encoding):
    line = json.dumps({"text": "右肺上叶癌。" * 200}, ensure_ascii=False) + "\n"
    assert [len(d.text) for d in read(tmp_path / "a.jsonl", (line * 600).encode(encoding))] == [1200] * 600


def test_damage_far_into_a_file_costs_only_its_own_record(tmp_path):
    line = (json.dumps({"text": "右肺上叶癌。" * 200}, ensure_ascii=False) + "\n").encode()
    errors = []
    assert len(read(tmp_path / "a.jsonl", line * 400 + line[:20] + b"\xff\n" + line, on_error=errors.append)) == 401
    assert [str(error).split(": ")[0][-8:] for error in errors] == ["line 401"]


@given(st.binary(max_size=60) | st.text('{}[]":,textlabl0\n 肺B-', max_size=60).map(str.encode), st.data())
def test_any_bytes_give_documents_or_a_clear_error(tmp_path_factory, content, data):
    suffix = data.draw(st.sampled_from(["txt", "json", "jsonl", "csv", "bio", "xlsx", "docx", "pdf", "parquet"]))
    errors = []
    found = read(tmp_path_factory.getbasetemp() / f"any.{suffix}", content, labels="if_any", on_error=errors.append)
    assert found or errors
