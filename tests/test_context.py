"""Denial, doubt, relatives and roles. The cases are invented and model-labelled, with each answer marked inline."""

import re
from pathlib import Path

import pytest

import hanmed
from hanmed import tasks
from hanmed.context.reading import Reading
from hanmed.core.spans import Span, without_conflicts
from hanmed.extraction.model import bundled_vocabulary

LABELS = {"dis": "DISEASE", "sym": "SYMPTOM", "syn": "SYNDROME", "per": "PERSON_GROUP", "food": "FOOD"}


def wrong_cases(file, name, answer):
    task, vocabulary, wrong = tasks.named(name), bundled_vocabulary(), []
    for line in (Path(__file__).parent / "cases" / file).read_text("utf-8").splitlines():
        text, marks = "", []
        for number, part in enumerate(re.split("⟦(.*?)⟧", line.replace("⏎", "\n"))):
            if number % 2:
                key, _, part = part.partition(" ")
                marks.append((len(text), len(text) + len(part), *key.rpartition(".")[::2]))
            text += part
        view = vocabulary.view(text)
        spans = [Span(*view.viewed(start, end), LABELS.get(label, "DIAGNOSIS"), 1) for start, end, label, _ in marks]
        if list(map(answer, task.describe(spans, task.read(view.text)).attributes)) != [mark[-1] for mark in marks]:
            wrong.append(line)
    return wrong


def test_notes():
    def answer(own):
        if own["negated"] or own["subject"] == "family":
            return "no" if own["negated"] else "family"
        return "maybe" if own["certainty"] == "suspected" else "yes"

    assert wrong_cases("notes.txt", "clinical", answer) == []


def test_inserts():
    assert wrong_cases("inserts.txt", "tcm", lambda own: own["negated"] or own["role"]) == []


@pytest.mark.parametrize(
    "text", ["直肠癌MR：肝转移：否；腹膜转移：否。", "直肠癌，肝转移已排除。", "直肠癌，肝转移未见。"]
)
def test_the_tumour_model_reads_the_same_denials(tumor, text):
    assert tumor(text).fields == {"PRIMARY_SITE": ["直肠"]}


def test_sentences_and_sections():
    reading = Reading("临床诊断:肝癌 病理诊断:结节,良性。【禁忌】a b")
    assert [(own.heading, own.kind) for own in reading.sections[1:]] == [
        ("临床诊断", "request"),
        ("病理诊断", "diagnosis"),
        ("禁忌", "contraindication"),
    ]
    clauses = [reading.text[start:end] for start, end in reading.clauses]
    assert clauses == ["临床诊断:肝癌 ", "病理诊断:结节,", "良性。", "【禁忌】", "a b"]


def test_entities_that_nest_are_no_conflict_and_ones_that_cross_are():
    outer, inner, crossing = Span(0, 4, "A", 0.9), Span(0, 2, "B", 0.5), Span(3, 6, "A", 0.8)
    assert without_conflicts([inner, outer, crossing], may_nest=True) == [outer, inner]
    assert without_conflicts([inner, outer, crossing], may_nest=False) == [outer]


def test_a_flag_gives_its_reason(tumor):
    [reason] = tumor("结合病史，考虑恶性肿瘤。").review_reasons
    assert (reason.code, bool(reason.en), bool(reason.zh)) == ("no_site", True, True)
    assert hanmed.Document("").with_result(tumor("考虑恶性肿瘤").result()).review_reasons[0].code == "no_site"


@pytest.mark.parametrize(
    ("text", "word", "label"),
    [
        ("【注意事项】请把药瓶存放于幼儿不能接触之处。", "幼儿", "PERSON_GROUP"),
        ("【注意事项】忌油腻，宜多吃蔬菜。", "蔬菜", "FOOD"),
        ("【注意事项】轻度肝炎患者无需调整剂量。", "肝炎", "DISEASE"),
        ("【药理作用】缺钾可引起肌无力。", "肌无力", "SYMPTOM"),
        ("本品可使小鼠发生惊厥。", "惊厥", "SYMPTOM"),
    ],
)
def test_what_is_no_warning_has_no_role(text, word, label):
    task, view = tasks.named("tcm"), bundled_vocabulary().view(text)
    span = Span(at := view.text.index(word), at + len(word), label, 1)
    assert task.describe([span], task.read(view.text)).attributes[0]["role"] is None
