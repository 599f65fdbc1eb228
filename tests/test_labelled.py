"""The labelling tools' formats, `convert` and `check`."""

import json
import shutil
from pathlib import Path
from random import Random

import openpyxl
import pytest
from conftest import inserts, marked, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from hanmed import Document, Entity
from hanmed.formats.reading import Source
from hanmed.formats.writing import Output

parts = st.lists(
    st.tuples(st.text('肺癌💊a =\r\n"', min_size=1, max_size=4), st.sampled_from([None, "X", "部位"])), min_size=1
)
FILES = {
    "brat": "a",
    "bio": "a.bio",
    "bioes": "a.bioes",
    "label-studio": "a.json",
    "doccano": "a.jsonl",
    "parquet": "a.parquet",
}


def spans(documents):
    return [[(e.start, e.end, e.label) for e in document.entities] for document in documents]


@pytest.mark.parametrize("to", FILES)
@given(st.lists(parts, min_size=1, max_size=3))
def test_label_formats_round_trip(tmp_path_factory, to, records):
    documents = []
    for number, own in enumerate(records):
        record = marked([(f"起{text}止", label) if label else text for text, label in own])
        entities = [Entity(**span, text=record["text"][span["start"] : span["end"]]) for span in record["entities"]]
        documents.append(Document(record["text"], id=str(number), entities=entities, labelled=True))
    path = tmp_path_factory.getbasetemp() / FILES[to]
    shutil.rmtree(path, ignore_errors=True)
    output = Output(path, [], to)
    output.write(documents, [], of_results=False)
    back = list(Source([path], labels="require"))
    assert spans(back) == spans(documents)
    changed = sum(after.text != before.text for after, before in zip(back, documents, strict=True))
    assert changed == output.losses["records had their line breaks and tabs made spaces"]


REGION = {"type": "labels", "from_name": "label", "to_name": "text"}


def task(start, **value):
    result = [
        {"type": "choices", "value": {}},
        REGION | {"value": {"start": start, "end": start + 2, "labels": ["X"]} | value},
    ]
    annotations = [{"result": result}, {"result": [], "was_cancelled": True}]
    return {"id": 1, "data": {"text": "💊含当归。"}, "annotations": annotations, "predictions": [{"result": []}]}


@pytest.mark.parametrize(
    "record",
    [
        task(2),
        task(3, text="当归"),
        {"text": "💊含当归。", "label": [{"start": 2, "end": 4, "text": "当归", "labels": ["X"]}]},
        {"text": "💊含当归。", "label": [[3, 5, "X"]], "Comments": []},
        {
            "text": "💊含当归。",
            "entities": [{"id": 9, "label": "X", "start_offset": 3, "end_offset": 5}],
            "relations": [],
        },
        {"text": "💊含当归。", "entities": [{"start_idx": 2, "end_idx": 3, "type": "X", "entity": "当归"}]},
        {"text": "💊含当归。", "entities": [{"start_idx": 2, "end_idx": 4, "type": "X", "entity": "当归"}]},
    ],
    ids=["Label Studio", "old Label Studio", "JSON-MIN", "doccano", "doccano relations", "CMeEE", "CMeEE-V2"],
)
def test_each_tools_export(tmp_path, record):
    (tmp_path / "a.json").write_text(json.dumps([record]), "utf-8")
    assert spans(Source([tmp_path / "a.json"], labels="require")) == [[(2, 4, "X")]]


def test_results_go_to_label_studio_as_predictions(cli):
    cli("extract", "tumor", "--text", "胃癌。", "-o", "tasks.json")
    [written] = json.loads(Path("tasks.json").read_bytes())
    assert written["predictions"][0]["result"][0]["value"] == {
        "start": 0,
        "end": 1,
        "text": "胃",
        "labels": ["PRIMARY_SITE"],
    }


def test_label_studio_gets_no_empty_annotation_for_a_record_that_nobody_labelled(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"text": "密封保存"}, {"text": "密封保存", "entities": []}])
    cli("convert", "a.jsonl", "-o", "a.json")
    cli("extract", "tcm", "a.jsonl", "-o", "b.json")
    keys = [list(task)[1:] for name in "ab" for task in json.loads(Path(f"{name}.json").read_bytes())]
    assert keys == [[], ["annotations"], ["predictions"], ["predictions"]]


def test_label_studios_spelling_of_a_selected_line_break(tmp_path):
    write_jsonl(
        tmp_path / "a.jsonl",
        [{"text": "当\n归", "label": [{"start": 0, "end": 3, "text": "当\\n归", "labels": ["X"]}]}],
    )
    assert spans(Source([tmp_path / "a.jsonl"], labels="require")) == [[(0, 3, "X")]]


def test_an_id_cannot_choose_a_brat_path(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"id": "../x", "text": "甲", "entities": []}] * 2)
    assert "2 ids that are no file name" in cli("convert", "a.jsonl", "-o", "out", "--to", "brat").err
    assert sorted(path.name for path in Path("out").glob("*.txt")) == ["___x.txt", "___x_2.txt"]


def test_convert_says_what_it_could_not_keep(cli, tmp_path):
    nested = marked([("慢性胃炎", "疾 病"), "\n"]) | {"meta": {"科室": "内科"}}
    nested["entities"].append({"start": 2, "end": 4, "label": "疾 病"})
    write_jsonl(tmp_path / "a.jsonl", [nested])
    notes = cli("convert", "a.jsonl", "-o", "a.bio").err
    assert all(
        f"Note: 1 {what}" in notes
        for what in ("entities inside", "records lost their other", "entities had the spaces")
    )
    assert "Note" not in cli("convert", "a.jsonl", "-o", "b.jsonl").err
    assert "2 entities lost their offsets" in cli("convert", "a.jsonl", "-o", "a.csv").err


def test_a_tumour_workbook_converts_to_spans_and_back(cli, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["原文", "肿瘤原发部位", "转移部位"])
    book.active.append(["肝囊肿。胃癌，肝转移。", "胃", "肝,脑"])
    book.save("a.xlsx")
    assert "1 values are not in their text" in cli("convert", "a.xlsx", "-o", "a.json").err
    assert spans(Source([Path("a.json")], labels="require")) == [[(4, 5, "PRIMARY_SITE"), (7, 8, "METASTATIC_SITE")]]
    for source, target in (("a.xlsx", "a.jsonl"), ("a.jsonl", "b.xlsx"), ("b.xlsx", "b.csv"), ("b.csv", "b.parquet")):
        cli("convert", source, "-o", target)
        [document] = Source([Path(target)], labels="require")
        assert document.fields == {"PRIMARY_SITE": ["胃"], "METASTATIC_SITE": ["肝", "脑"]}


def test_check_finds_each_kind_of_fault(command, tmp_path):
    long = "".join(Random(0).choices("甲乙丙丁戊己庚辛", k=200))
    nested = marked([("慢性胃炎", "DISEASE")])
    nested["entities"] += [{"start": start, "end": 4, "label": "DISEASE"} for start in (2, 3)]
    wrong = {"text": "机密", "entities": [{"start": 0, "end": 1, "label": "DISEASE", "text": "密"}]}
    missing = {"text": "用于头痛", "fields": {"SYMPTOM": ["头痛", "机密"]}}
    good = inserts(12)
    write_jsonl(
        tmp_path / "train.jsonl", [*good, nested, wrong, missing, good[0], marked([good[1]["text"]]), marked([long])]
    )
    write_jsonl(tmp_path / "test.jsonl", [good[2], marked([long[:180]])])
    result = command("check", "train.jsonl", "test.jsonl")
    assert result.returncode == 1 and "机密" not in result.stdout
    assert ["DRUG_INGREDIENT", "13", "1"] in [
        line.replace("│", " ").replace("|", " ").split() for line in result.stdout.splitlines()
    ]
    for finding in (
        "Error: train.jsonl, line 14: the DISEASE at 0-1 does not match",
        "Error: train.jsonl, record 15: SYMPTOM value 2 is not in the text",
        "too few to learn: DISEASE",
        "1 entities overlap too deeply",
        "with the same labels: 16 = 1",
        "with other labels: 17 = 2",
        "test.jsonl: 1 records have the same text as a record of train.jsonl",
        "test.jsonl: 1 records have much the same wording as a record of train.jsonl",
    ):
        assert finding in result.stdout
    write_jsonl(tmp_path / "clean.jsonl", good)
    result = command("check", "clean.jsonl")
    assert result.returncode == 0 and result.stdout.endswith("0 errors, 0 warnings.\n")
