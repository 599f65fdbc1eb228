import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2

from hanmed import Document, Entity, tasks
from hanmed.gold import scoring

runs = st.lists(st.tuples(st.integers(1, 3), st.sampled_from("OXY")), min_size=1, max_size=8)


def tagged(parts, length=24):
    tags, entities = [], []
    for size, label in parts:
        if label != "O":
            entities.append(Entity(len(tags), len(tags) + size, label, "字" * size))
        tags += ["O"] * size if label == "O" else [f"B-{label}"] + [f"I-{label}"] * (size - 1)
    return Document("字" * length, entities=entities), tags + ["O"] * (length - len(tags))


@given(st.lists(st.tuples(runs, runs), min_size=1, max_size=4))
def test_span_f1_agrees_with_strict_seqeval(pairs):
    pairs = [*pairs, ([(2, "X")], [(2, "X")])]
    gold, predicted = ([tagged(pair[side]) for pair in pairs] for side in (0, 1))
    expected = f1_score([t for _, t in gold], [t for _, t in predicted], mode="strict", scheme=IOB2)
    found = scoring.score([d for d, _ in gold], [d for d, _ in predicted], "span")
    assert found["f1"] == pytest.approx(100 * expected, abs=0.006)


def test_values_split_lists_and_respell_sizes():
    gold = Document("", fields={"PRIMARY_SIZE": ["2.0*3.0CM"], "METASTATIC_SITE": ["肝、骨", " 脑"]})
    predicted = Document("", fields={"PRIMARY_SIZE": ["２厘米×３厘米"], "METASTATIC_SITE": ["肝", "肝", "肺"]})
    found = scoring.score([gold], [predicted], "value", tasks.named("tumor"))
    assert (found["p"], found["r"], found["f1"]) == (66.67, 50.0, 57.14)
    assert found["labels"]["PRIMARY_SIZE"]["f1"] == 100


def test_nested_gold_counts_against_recall_and_repeats_count_once_as_distinct():
    text = "慢性胃炎，胃炎"
    inner, outer, again = Entity(2, 4, "D", "胃炎"), Entity(0, 4, "D", "慢性胃炎"), Entity(5, 7, "D", "胃炎")
    gold, predicted = [Document(text, entities=[inner, outer])], [Document(text, entities=[outer, again])]
    assert scoring.score(gold, predicted, "span")["r"] == 50
    assert scoring.score(gold, predicted, "distinct")["f1"] == 100


def test_the_interval_holds_the_score_and_narrows_with_more_records():
    right, wrong = Document("", fields={"X": ["a"]}), Document("", fields={"X": ["b"]})
    few, many = (scoring.f1_interval([right] * 4 * n, [right, right, right, wrong] * n, "value") for n in (5, 100))
    assert few[0] < many[0] < 75 < many[1] < few[1]
    assert many[1] - many[0] == pytest.approx(2 * 1.96 * 100 * (0.75 * 0.25 / 400) ** 0.5, rel=0.1)
