"""The bundled models through the Python interface."""

import json
import re
from itertools import count, islice, pairwise

import numpy as np
import onnxruntime
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import hanmed
from hanmed import Document, HanmedError
from hanmed.core.document import MAX_RECORD_CHARACTERS
from hanmed.core.reasons import EMPTY
from hanmed.extraction.model import open_scorers
from hanmed.tagging.folder import ModelFolder

REPORT = "左肺下叶见肿块，大小约3.6cm×2.9cm。左肺下叶癌，肝转移。"
FIELDS = {"PRIMARY_SITE": ["左肺下叶"], "PRIMARY_SIZE": ["3.6cm×2.9cm"], "METASTATIC_SITE": ["肝"]}
INSERT = "活血化瘀，调经止痛。用于月经不调、痛经。孕妇禁用。"
AWKWARD = [
    " ",
    "\r\n",
    "\t",
    "\u200b",
    "\ufeff",
    "\x04",
    "\x00",
    "💊",
    "👩‍⚕️",
    "한",
    "İ",
    "㎝",
    "ﬁ",
    "e\u0301",
    "\ud800",
]


@given(st.lists(st.sampled_from([*AWKWARD, REPORT, INSERT]) | st.text(max_size=5), max_size=12).map("".join))
def test_offsets_are_exact_for_any_text(tumor, tcm, text):
    for model in (tumor, tcm):
        document = model(text)
        assert document.text == text
        assert all(text[e.start : e.end] == e.text != "" and 0 <= e.score <= 1 for e in document.entities)
        assert all(a.end <= b.start for a, b in pairwise(document.entities))


@pytest.mark.parametrize("awkward", AWKWARD, ids=ascii)
def test_an_awkward_character_shifts_nothing_after_it(tumor, awkward):
    assert tumor(f"{awkward}复查。{REPORT}").fields == FIELDS


def test_width_case_script_and_line_ends_do_not_change_a_score(tumor):
    plain = "左肺下叶见肿块,大小约3.6cm×2.9cm。\n左肺下叶癌,肝转移。"
    other = " 左肺下葉見腫塊，大小約３．６ＣＭ×２．９ＣＭ。\r\n\r\n左肺下\u200b葉癌，肝轉移。\r\n"
    assert [(e.label, e.score, e.attributes) for e in tumor(other).entities] == [
        (e.label, e.score, e.attributes) for e in tumor(plain).entities
    ]


def test_entities_at_the_first_and_last_character(tcm):
    first, *_, last = tcm("活血化瘀，用于月经不调").entities
    assert (first.start, first.text, last.text, last.end) == (0, "活血化瘀", "月经不调", 11)


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "。"])
def test_an_empty_text_has_no_entities_and_is_unread(tumor, tcm, text):
    for found in (tumor(text), tcm(text)):
        assert found == Document(text, needs_review=True, status="unread", review_reasons=[EMPTY], values=found.values)
    assert (tumor(text).tumors, tcm(text).product.name) == ([], None)


@pytest.mark.parametrize("filler", ["心影不大，气管居中。", "胆囊结石，直径约5mm。", "气管居中"])
def test_the_same_finding_at_character_20_and_20000(tumor, filler):
    for length in (20, 20_000):
        assert tumor(filler * (length // len(filler)) + "。" + REPORT).fields == FIELDS


@pytest.mark.parametrize("filler", ["心影不大，气管居中。", "胆囊结石，直径约5mm。"])
def test_findings_and_impression_count_together_however_far_apart(tumor, filler):
    findings, impression = REPORT.split("。", 1)
    assert tumor(findings + "。" + filler * 400 + impression).fields == FIELDS


def test_no_entity_is_cut_or_doubled_at_a_window_edge(tcm):
    size = tcm.manifest.windows.size
    for length in range(size - 170, size + 10, 7):
        text = ("口服，一日三次，" * size)[:length] + "，用于月经不调，" + "口服，一日三次，" * 60
        assert [(e.start, e.text) for e in tcm(text).entities if "经" in e.text] == [(length + 3, "月经不调")]
    text = INSERT * 300
    found = [e.start for e in tcm(text).entities if e.text == "活血化瘀"]
    assert found == [match.start() for match in re.finditer("活血化瘀", text)]


def test_a_result_depends_on_neither_its_neighbours_nor_the_threads(tcm):
    texts = [INSERT[n % 9 :] * (n % 7) ** 2 for n in range(150)] + [INSERT * 1000]
    alone = [tcm(text) for text in texts]
    for threads in (1, 3):
        assert list(hanmed.load("tcm", threads=threads).pipe(texts)) == alone


def test_pipe_is_lazy_and_keeps_ids_and_meta(tumor):
    numbers = count()
    documents = hanmed.load("tumor", threads=2).pipe(Document(REPORT, id=str(n), meta={"n": n}) for n in numbers)
    assert [(d.id, d.meta, d.fields) for d in islice(documents, 2)] == [(str(n), {"n": n}, FIELDS) for n in (0, 1)]
    assert next(numbers) < 5000


def test_wrong_arguments(tumor):
    with pytest.raises(TypeError, match="call the model"):
        tumor.pipe(REPORT)
    with pytest.raises(TypeError, match="not float"):
        list(tumor.pipe([float("nan")]))
    with pytest.raises(HanmedError, match="no segmentation head"):
        tumor(REPORT, words=True)
    with pytest.raises(HanmedError, match="the limit is 10,000,000"):
        tumor("癌" * (MAX_RECORD_CHARACTERS + 1))


@pytest.mark.parametrize("name", ["tcm", "tumor", "clinical"])
def test_a_windows_scores_are_the_same_to_the_bit_in_any_company(name):
    [scorer] = open_scorers(ModelFolder(name))
    random = np.random.default_rng(0)
    windows = [random.integers(2, 6000, size=length) for length in (1, 2, 2, 3, 9, 10, 11, 150, 200, 210, 299, 300)]
    for window, [together] in zip(windows, scorer.emissions(windows, ["entities"]), strict=True):
        assert np.array_equal(together, scorer.emissions([window], ["entities"])[0][0])


def test_the_clinical_model_finds_its_types_and_their_denials():
    document = hanmed.load("clinical")((ROOT / "examples" / "note.txt").read_text("utf-8"))
    assert set(document.fields) == {"DIAGNOSIS", "ANATOMY", "LAB_TEST", "IMAGING", "DRUG", "SURGERY", "SYMPTOM"}
    denied = [e.text for e in document.entities if e.attributes["negated"] and e.label == "DIAGNOSIS"]
    assert denied == ["高血压", "糖尿病"]


@pytest.mark.parametrize(("device", "cause"), [("cuda:99", "no CUDA provider|no such GPU"), ("gpu", "expected cpu")])
def test_a_device_that_is_absent_is_an_error(device, cause):
    with pytest.raises(hanmed.HanmedError, match=cause):
        hanmed.load("tumor", device=device)


@pytest.mark.skipif("CUDAExecutionProvider" not in onnxruntime.get_available_providers(), reason="needs a GPU")
def test_a_gpu_finds_what_the_cpu_does(tumor):
    text = "左肺上叶见肿块，大小约3.1cm×2.2cm。左肺上叶癌，肝转移。"
    assert hanmed.load("tumor", device="cuda")(text).fields == tumor(text).fields


def test_skipping_the_network_changes_no_result(tumor, monkeypatch):
    files = [
        *(ROOT / "tests" / "cases").iterdir(),
        *(ROOT / "labels").glob("invented-*"),
        ROOT / "examples" / "reports.jsonl",
    ]
    lines = [(path.suffix, line) for path in files for line in path.read_text("utf-8").splitlines()]
    texts = [json.loads(line)["text"] if suffix == ".jsonl" else line for suffix, line in lines]
    answers, may_find = [], tumor.task.may_find
    monkeypatch.setattr(tumor, "threads", 1)
    monkeypatch.setattr(tumor.task, "may_find", lambda *given: answers.append(may_find(*given)) or answers[-1])
    skipping = list(tumor.pipe(texts))
    assert min(answers.count(True), answers.count(False)) > 300
    monkeypatch.setattr(tumor.task, "may_find", lambda *_: True)
    assert list(tumor.pipe(texts)) == skipping
