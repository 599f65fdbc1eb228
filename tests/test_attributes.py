"""Attributes, status and a user's own terms. Spans are marked inline, so these test the rules and not a tagger."""

import json

import openpyxl
import pytest
from conftest import marked, write_jsonl
from test_tumor import parse

import hanmed
from hanmed import HanmedError, tasks
from hanmed.core.spans import Span
from hanmed.tasks.tumor.words.anatomy import organs
from hanmed.tasks.tumor.words.sites import read_site


def describe(name, spans, text):
    task = tasks.named(name)
    return task.describe(spans, task.read(text))


def described(markup):
    text, spans = parse(markup)
    return describe("tumor", spans, text)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[左乳]癌", ("左乳腺", "乳腺", "left", "C50")),
        ("[左侧乳腺]癌", ("左乳腺", "乳腺", "left", "C50")),
        ("[两侧卵巢]癌", ("双卵巢", "卵巢", "bilateral", "C56")),
        ("[右上肺]癌", ("右肺上叶", "肺", "right", "C34")),
        ("[右肺上叶胸膜下]癌", ("右肺上叶胸膜下", "肺", "right", "C34")),
        ("[肝脏右叶]癌", ("肝右叶", "肝", None, "C22")),
        ("[左外叶]占位。考虑肝癌", ("左外叶", "肝", None, "C22")),
        ("[右半结肠]癌", ("右半结肠", "结肠", None, "C18")),
        ("[直乙交界处]癌", ("直乙交界", "直肠", None, "C19")),
        ("[胰腺头部]癌", ("胰头", "胰腺", None, "C25")),
        ("[食道下段]癌", ("食管下段", "食管", None, "C15")),
        ("[右肾盂]癌", ("右肾盂", "肾盂", "right", "C65")),
        ("[胃窦部]见肿块。考虑胃淋巴瘤", ("胃窦", "胃", None, "C85")),
        ("[左股骨下段]骨肉瘤", ("左股骨下段", "骨", "left", "C40")),
        ("[某处]癌", ("某处", None, None, "C80")),
    ],
)
def test_primary_sites(markup, expected):
    found = described(markup).attributes[0]
    assert (found["name"], found["organ"], found["laterality"], found["icd10"]) == expected


def test_metastatic_sites_and_a_list_that_shares_its_noun():
    found = described("{肝}、{左肺门}、{纵膈多发肿大淋巴结}、{t12椎体}、{大网膜}、{胃左淋巴结}转移").attributes
    assert [(own["name"], own["organ"], own["laterality"]) for own in found] == [
        ("肝", "肝", None),
        ("左肺门淋巴结", "淋巴结", "left"),
        ("纵隔淋巴结", "淋巴结", None),
        ("T12椎体", "骨", None),
        ("大网膜", "腹膜", None),
        ("胃左淋巴结", "淋巴结", None),
    ]


def test_every_organ_and_part_has_its_organ():
    assert len(organs()) >= 40
    for organ in organs().values():
        for wording in (organ.name, *(part.format("左").lower() for part in organ.parts)):
            site = read_site(wording)
            assert site.organ == organ.name or "纵隔" in wording, wording


@pytest.mark.parametrize(
    ("markup", "certainties", "status"),
    [
        ("[肺]癌,{肝}转移", "dd", "malignant"),
        ("[肺]癌,{肝}转移可能", "ds", "malignant"),
        ("[肺]癌{肝}转移可能", "ds", "malignant"),
        ("[胃窦]见肿块。考虑胃癌,伴{肝}转移", "ss", "suspected"),
        ("[结肠]ca可能大{肝}多发转移瘤", "sd", "malignant"),
        ("[肝]癌?", "s", "suspected"),
        ("[肝]癌,可能性大", "s", "suspected"),
        ("[左乳]癌术后,未见复发及转移", "d", "treated"),
        ("[左乳]癌术后,不除外{骨}转移", "ds", "suspected"),
        ("[左乳]癌术后,{骨}转移", "dd", "malignant"),
        ("[直肠]癌术后复发", "d", "malignant"),
        ("[直肠]癌术后。[右肺]癌", "dd", "malignant"),
        ("右乳结节,bi-rads 4a类", "", "suspected"),
        ("右乳结节,bi-rads:v级", "", "suspected"),
        ("右乳结节,bi-rads 3类", "", "none"),
        ("胆囊切除术后。肾结石复发", "", "none"),
        ("其母患乳腺癌。未见恶性征象", "", "none"),
        ("转移性右下腹痛,恶性心律失常,ca 2.3mmol/l,ca125正常", "", "none"),
    ],
)
def test_certainty_and_status(markup, certainties, status):
    found = described(markup)
    assert ("".join(own["certainty"][0] for own in found.attributes), found.status) == (certainties, status)


def test_a_benign_brain_tumour_is_registered_and_an_unnamed_one_flagged():
    assert described("左额部脑膜瘤").status == "benign_cns"
    assert described("左额叶占位").reasons
    assert not described("脑内未见占位").reasons


def in_context(markup, task):
    text, spans = parse(markup)
    labels = {"PRIMARY_SITE": "SYMPTOM", "METASTATIC_SITE": "FOOD", "PRIMARY_SIZE": "DRUG"}
    return describe(task, [Span(s.start, s.end, labels[s.label], 1) for s in spans], text).attributes


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("否认[高血压]、[糖尿病]病史,有[胃炎]", "110"),
        ("无[头痛]及[发热]但[咳嗽]", "110"),
        ("无明显诱因出现[腹痛]", "0"),
        ("[四肢无力]、[头晕]", "00"),
        ("[面色无华]、[无汗]、[心悸]", "000"),
        ("不能排除[肺炎],[乙肝抗原]阴性", "01"),
    ],
)
def test_negation(markup, expected):
    assert "".join(str(int(own["negated"])) for own in in_context(markup, "clinical")) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("用于[痛经];[盆腔炎]。[孕妇]禁用", "indication indication contraindication"),
        ("对本品[过敏者]禁用,[过敏体质者]慎用", "contraindication caution"),
        (
            "【禁忌】[孕妇]。【不良反应】[皮疹]。【适应症】[感冒]。【包装】[儿童]装",
            "contraindication adverse_reaction indication None",
        ),
        ("不良反应:[恶心] 注意事项:[高血压]", "adverse_reaction caution"),
        ("偶见[头晕],应去医院就诊。[肾病]患者应在医师指导下服用", "adverse_reaction caution"),
        ("【注意事项】忌食{生冷},少食{油腻}。不适用于[实热]证", "contraindication caution contraindication"),
    ],
)
def test_roles(markup, expected):
    assert " ".join(str(own["role"]) for own in in_context(markup, "tcm")) == expected


def test_only_medical_tasks_have_attributes_and_only_some_labels_a_role():
    assert in_context("禁用<甲>", "tcm") == [{"negated": False, "role": None}]
    assert in_context("否认[高血压]", None) == [{}]


def test_terms_force_block_and_rename(cli, tmp_path):
    terms = '[force]\nMETASTATIC_SITE = ["Virchow结"]\n[block]\n"转移部位" = ["肝"]\n[rename]\n"左乳" = "左侧乳腺"\n'
    (tmp_path / "terms.toml").write_text(terms, "gb18030")
    text = "左乳癌，肝转移。触及ＶＩＲＣＨＯＷ結。"
    document = json.loads(cli("extract", "tumor", "--text", text, "--terms", "terms.toml").out)
    assert document["fields"] == {"PRIMARY_SITE": ["左侧乳腺"], "METASTATIC_SITE": ["ＶＩＲＣＨＯＷ結"]}
    assert [(e["text"], e["attributes"]["name"]) for e in document["entities"]] == [
        ("左乳", "左侧乳腺"),
        ("ＶＩＲＣＨＯＷ結", "VIRCHOW结"),
    ]


def test_a_forced_term_replaces_what_it_overlaps_and_tells_rare_characters_apart():
    model = hanmed.load("tcm", terms={"force": {"DRUG": ["活血化瘀丸", "𧉧虫"]}})
    assert [(e.text, e.label, e.score) for e in model("活血化瘀丸").entities] == [("活血化瘀丸", "DRUG", 1.0)]
    assert [e.text for e in model("𧉧虫、𧊅虫").entities if e.score == 1] == ["𧉧虫"]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"add": {}}, "not one of the tables"),
        ({"force": {"ORGAN": ["肝"]}}, "no label ORGAN"),
        ({"force": {"DRUG": [" "]}}, "is not a term"),
        ({"force": {"DRUG": ["姜"], "FOOD": ["姜"]}}, "also blocked or forced"),
        ({"rename": {"姜": 1}}, "each line of"),
    ],
)
def test_terms_that_make_no_sense(terms, cause):
    with pytest.raises(HanmedError, match=cause):
        hanmed.load("tcm", terms=terms)


def test_errors_lists_each_disagreement_in_context(cli, tmp_path):
    gold = {
        "id": "r1",
        "text": "直肠癌，肝转移。脾大。",
        "fields": {"PRIMARY_SITE": ["直肠"], "METASTATIC_SITE": ["脾"]},
    }
    write_jsonl(tmp_path / "gold.jsonl", [gold])
    cli("evaluate", "tumor", "gold.jsonl", "--errors", "errors.xlsx")
    assert list(openpyxl.load_workbook("errors.xlsx").active.values) == [
        ("id", "kind", "label", "value", "text"),
        ("r1", "extra", "METASTATIC_SITE", "肝", "直肠癌，【肝】转移。脾大。"),
        ("r1", "missed", "METASTATIC_SITE", "脾", "直肠癌，肝转移。【脾】大。"),
    ]
    write_jsonl(tmp_path / "right.jsonl", [marked([("直肠", "PRIMARY_SITE"), "癌。"])])
    cli("evaluate", "tumor", "right.jsonl", "--errors", "errors.xlsx")
    assert list(openpyxl.load_workbook("errors.xlsx").active.values) == [("id", "text")]


def test_the_questions_of_a_form_are_findings():
    found = hanmed.load("clinical")("高血压：无；糖尿病：有；哮喘史：否；头痛（-）").entities
    answers = {entity.text: entity.attributes["negated"] for entity in found if entity.label != "ANATOMY"}
    assert answers == {"高血压": True, "糖尿病": False, "哮喘": True, "头痛": True}
