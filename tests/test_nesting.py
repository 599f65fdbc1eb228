"""Nested entities, and files that each label only some types."""

import json
from random import Random

import pytest
from conftest import write_jsonl
from test_training import settings

import hanmed
from hanmed import Document
from hanmed.formats.reading import Source

LEARNING = settings(epochs=12, learning_rate=0.03, dropout=0)


def notes(count, labels):
    random, records = Random(count), []
    for number in range(count):
        lead, part, feeling = f"{number}日", random.choice("腹胸头腰"), random.choice("痛胀")
        ends = {"部位": len(lead) + 1, "症状": len(lead) + 2, "药": len(lead) + 6}
        starts = {"部位": len(lead), "症状": len(lead), "药": len(lead) + 4}
        entities = [{"start": starts[label], "end": ends[label], "label": label} for label in labels]
        records.append({"text": f"{lead}{part}{feeling}，服甘草。", "entities": entities})
    return records


def test_nested_gold_is_learnt_with_no_option(cli, tmp_path):
    write_jsonl(tmp_path / "data.jsonl", notes(120, ["部位", "症状"]))
    cli("train", "fast", "data.jsonl", "-o", "model", *LEARNING)
    assert hanmed.load("model")("7日胸胀，服甘草。").fields == {"部位": ["胸"], "症状": ["胸胀"]}


def test_a_label_that_a_file_never_uses_is_unknown_there_and_not_absent(cli, tmp_path):
    write_jsonl(tmp_path / "many.jsonl", notes(150, ["症状"]))
    write_jsonl(tmp_path / "few.jsonl", notes(25, ["症状", "药"]))
    cli("train", "fast", "many.jsonl", "few.jsonl", "-o", "model", *LEARNING)
    assert hanmed.load("model")("77日胸胀，服甘草。").fields == {"症状": ["胸胀"], "药": ["甘草"]}


def test_a_records_own_gaps_survive_a_conversion(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [notes(1, ["症状"])[0] | {"partial": ["药"]}])
    cli("convert", "a.jsonl", "-o", "b.jsonl")
    assert [own.partial for own in Source([tmp_path / "b.jsonl"], labels="require")] == [{"药"}]
    assert "partial" not in Document("").to_dict()


def test_a_symptom_of_the_clinical_model_holds_its_body_part():
    entities = hanmed.load("clinical")("患者3天前出现腹痛，伴恶心，无发热。").entities
    assert {(entity.text, entity.label, entity.attributes["negated"]) for entity in entities} == {
        ("腹痛", "SYMPTOM", False),
        ("腹", "ANATOMY", False),
        ("恶心", "SYMPTOM", False),
        ("发热", "SYMPTOM", True),
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.dev", "含 O\n当 B-HERB\n归 I-HERB\n"),
        ("a.char", "含\tO\n当\tHERB-B\n归\tHERB-I\n"),
        ("a.txt", "含 O\n当 HERB_B\n归 HERB_E\n"),
        ("a.json", json.dumps({"text": "含当归", "label": {"HERB": {"当归": [[1, 2]]}}})),
    ],
)
def test_corpora_as_they_are_published(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    for path in (tmp_path / name, tmp_path):
        assert [own.fields for own in Source([path], labels="require")] == [{"HERB": ["当归"]}]


def test_an_unknown_shape_gets_one_message_that_shows_a_known_one(tmp_path):
    errors = []
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": "含当归", "tags": "当归"}] * 50)
    assert not list(Source([path], labels="require", on_error=errors.append))
    assert ['"entities": [{"start"' in str(error) for error in errors] == [True]
