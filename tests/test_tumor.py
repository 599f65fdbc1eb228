"""Tumour reports: the bundled model's answers, and the rules, votes and alignment behind them.

Expected spans are marked inline: [site], <size> and {metastasis}.
"""

import re
from random import Random

import pytest

from hanmed import Document
from hanmed.core.segments import document_of, segments_of
from hanmed.core.spans import Span
from hanmed.tagging.folder import Member
from hanmed.tagging.voting import best_per_fold, vote
from hanmed.tasks.tumor import TASK
from hanmed.tasks.tumor.augmentation import invented, rewriting
from hanmed.tasks.tumor.cards.description import describe
from hanmed.tasks.tumor.rules import named
from hanmed.tasks.tumor.words import sizes
from hanmed.tasks.tumor.words.anatomy import organ_of
from hanmed.training.augmentation import shuffled
from hanmed.training.vocabulary import build_vocabulary

LABELS = {"[": "PRIMARY_SITE", "<": "PRIMARY_SIZE", "{": "METASTATIC_SITE"}


def parse(markup, score=0.9):
    text, spans = "", []
    for part in re.split(r"([\[<{].*?[\]>}])", markup):
        if part[:1] in LABELS:
            spans.append(Span(len(text), len(text) + len(part) - 2, LABELS[part[0]], score))
        text += part[1:-1] if part[:1] in LABELS else part
    return text, spans


def fields(markup):
    text, spans = parse(markup)
    found = {}
    for span in spans:
        found.setdefault(span.label, []).append(text[span.start : span.end])
    return found


@pytest.mark.parametrize(
    "markup",
    [
        "[右肺上叶]癌，{纵隔淋巴结}转移。",
        "[右乳]癌术后，未见骨转移。",
        "[右肺]癌，{右肺门}、{纵隔淋巴结}转移。",
        "[胃体]癌，双肺未见转移，{肝}转移。",
        "[右肺中叶]癌，不除外{脑}转移。",
        "[升结肠]ca可能性大{双肺}多发转移瘤肝囊肿",
        "[右肾]见肿块，直径约<4.8厘米>。考虑右肾癌。",
        "[胃窦]壁增厚，最厚约<1.7cm>。考虑胃癌。",
        "[肝右叶]见肿块，大小约<62mm×55mm>。左肾见囊性灶，直径约12mm。原发性肝癌可能大；左肾囊肿。",
        "[宮頸]癌，{盆腔淋巴結}轉移。",
        "左肾见低密度灶，大小约1.4cm×1.1cm，无强化。左肾囊肿。",
        "其父患胃癌。本次胃镜未见异常。",
        "今天天气很好，我们去公园散步。",
    ],
)
def test_the_bundled_model(tumor, markup):
    found = tumor(parse(markup)[0]).fields
    assert {label: found[label] for label in LABELS.values() if label in found} == fields(markup)


def test_a_cancer_without_a_site_needs_review(tumor):
    assert tumor("结合病史，考虑恶性肿瘤。").needs_review
    assert not tumor("双肺未见转移，未见恶性征象。").needs_review


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("denied", "未见{肝}、{脾}转移,{骨}转移", "未见肝、脾转移,{骨}转移"),
        ("denied", "{双肺}亦未见明显转移,不除外{脑}转移", "双肺亦未见明显转移,不除外{脑}转移"),
        ("denied", "可排除{肝}转移。{骨}转移已排除", "可排除肝转移。骨转移已排除"),
        ("denied", "{肺}内结节为炎性,可排除转移,{骨}转移", "肺内结节为炎性,可排除转移,{骨}转移"),
        ("denied", "已转移至{肝}、{骨},未见肺转移", "已转移至{肝}、{骨},未见肺转移"),
        ("denied", "排除[肺]癌。{肝}结节,建议增强,除外转移", "排除肺癌。{肝}结节,建议增强,除外转移"),
        (
            "denied",
            "{肝}低密度灶,并非转移。{骨}转移阴性。姑姑患[卵巢]癌",
            "肝低密度灶,并非转移。骨转移阴性。姑姑患卵巢癌",
        ),
        ("denied", "胰腺未见异常[胃]癌伴{肝}转移", "胰腺未见异常[胃]癌伴{肝}转移"),
        ("denied", "[肺]癌术后无复发但{脑}转移", "[肺]癌术后无复发但{脑}转移"),
        ("denied", "母亲患[乳腺]癌,本人患[肺]癌", "母亲患乳腺癌,本人患[肺]癌"),
        ("denied", "母亲患[乳腺]癌,伴{骨}转移。{肝}转移", "母亲患乳腺癌,伴骨转移。{肝}转移"),
        ("denied", "有家族史,[肺]癌,伴{骨}转移", "有家族史,[肺]癌,伴{骨}转移"),
        ("denied", "{肝}结节,转移可能性不大。[肺]癌可能小细胞型", "肝结节,转移可能性不大。[肺]癌可能小细胞型"),
        ("most_exact", "[左侧乳腺]见肿块。[左乳]癌", "左侧乳腺见肿块。[左乳]癌"),
        ("most_exact", "[直乙交界处]肠壁增厚。[结肠]癌", "[直乙交界处]肠壁增厚。结肠癌"),
        ("denied", "患者母亲代诉[肺]癌病史", "患者母亲代诉[肺]癌病史"),
        ("needs_tumour", "[肝]见结节,约<2cm>,ca199正常", "肝见结节,约2cm,ca199正常"),
        ("needs_tumour", "[胃窦]溃疡,病理未见癌细胞", "胃窦溃疡,病理未见癌细胞"),
        ("most_exact", "[胃窦]见肿块。[胆囊]见结节。考虑[胃]癌", "[胃窦]见肿块。胆囊见结节。考虑胃癌"),
        ("most_exact", "[胰腺头部]见肿块。[胰头]癌", "胰腺头部见肿块。[胰头]癌"),
        ("most_exact", "[左肺]癌。[右肺]癌。[直肠]癌术后", "[左肺]癌。[右肺]癌。[直肠]癌术后"),
        ("size_needs_site", "肿块约<2cm>,{肝}转移", "肿块约2cm,{肝}转移"),
        ("primary_cue", "[右肺下叶]见肿块,[肝]见结节。右肺癌", "[右肺下叶]见肿块,肝见结节。右肺癌"),
        ("size_cue", "肿块影约<3cm>。胆总管宽<8mm>", "肿块影约<3cm>。胆总管宽8mm"),
        ("metastasis_cue", "{肝}转移。{脾}大。{肋骨}多发骨质破坏", "{肝}转移。脾大。{肋骨}多发骨质破坏"),
        ("excluded", "除外{肝}转移。{骨}转移待除外。不除外{脑}转移", "除外肝转移。{骨}转移待除外。不除外{脑}转移"),
        ("", "{第4}、{8胸椎}、{肝}转移", "{第4、8胸椎}、{肝}转移"),
    ],
)
def test_rules(rule, before, after):
    text, spans = parse(before)
    assert named.chosen(named.apply_rules(spans, TASK.read(text), [rule]), TASK.read(text), [rule]) == parse(after)[1]


@pytest.mark.parametrize(
    ("markup", "doubtful"),
    [
        ("1、[肺]癌;2、{肝}、{脾}转移。肝转移较前增大", False),
        ("[肺]癌,{第4}、{8胸椎}转移", False),
        ("[肺]癌,{肝}转移。骨转移", True),
        ("[肺]癌,{肝}、脾转移", True),
        ("[肺]癌,肝、{脾}转移", True),
        ("[肺]癌。[胃]癌", False),
        ("[胃窦]癌。[贲门]癌", True),
        ("[左乳]肿块<2cm>,即<20mm>。[左侧乳腺]癌", False),
        ("[肺]癌,<2cm>及<3cm>", True),
    ],
)
def test_likely_omissions_and_second_tumours_need_review(markup, doubtful):
    text, spans = parse(markup)
    assert bool(describe(spans, TASK.read(text)).reasons) == doubtful


def test_an_unlikely_exact_site_leaves_the_diagnosis_standing():
    text, [exact, vague] = parse("[胃窦]稍厚。[胃]癌")
    assert named.apply_rules([exact._replace(score=0.2), vague], TASK.read(text), ["most_exact"]) == [vague]


def test_a_majority_elects_a_value_wherever_each_member_saw_it():
    text, [first, bone, second] = parse("{肝}、{骨}转移,{肝}转移")
    ballots = [[first, bone], [second], [first], [bone]]
    elected = vote(ballots, lambda span: TASK.ballot(span, text), 0.5)
    assert elected == [span._replace(score=pytest.approx(0.9 * 3 / 4)) for span in (first, second)]
    assert vote(ballots, lambda span: span[:3], 0.5) == []


def test_strategy_b_takes_each_folds_best_and_combines_with_a_by_field():
    members = [Member(folder="", fold=fold, f1=f1) for fold, f1 in [(0, 70), (0, 75), (1, 80), (1, 60)]]
    assert best_per_fold(members) == [1, 2]
    _, [site_a, size_a, spread_a, site_b, size_b, spread_b] = parse("[甲]<1>{乙}[丙]<2>{丁}")
    by_all = [site_a, size_a, spread_a]
    assert named.combine(by_all=by_all, by_best=[site_b, size_b, spread_b]) == [size_a, site_b, spread_b]
    assert named.combine(by_all=by_all, by_best=[spread_b]) == [site_a, size_a, spread_b]


@pytest.mark.parametrize(
    ("size", "mm"),
    [("3.2*2.7CM", [32, 27]), ("３．５㎝×８㎜", [35, 8]), ("1.1厘米", [11]), ("3.\u200b2cm", [32]), ("3×2", [])],
)
def test_sizes_in_millimetres(size, mm):
    assert sizes.millimetres(size) == mm


@pytest.mark.parametrize(
    ("site", "organ"), [("左肾上极", "肾"), ("左肾上腺", "肾上腺"), ("结肠肝曲", "结肠"), ("舌段", None)]
)
def test_organs(site, organ):
    assert organ_of(site) == organ


@pytest.mark.parametrize(
    ("markup", "gold"),
    [
        ("右肺纹理清晰。[右肺]癌,右肺下叶炎症。", {"PRIMARY_SITE": ["右肺"]}),
        ("肝囊肿。未见肝外病灶。{肝}多发转移。", {"METASTATIC_SITE": ["肝"]}),
        ("肿块约<2.0*3.0cm>,结节12.0*3.0cm", {"PRIMARY_SIZE": ["2CM×3.0CM"]}),
        ("{纵隔淋巴结}、{纵隔}、{胸7}、{8}转移", {"METASTATIC_SITE": ["纵隔", "纵隔淋巴结", "胸7、8"]}),
        ("[胃\u200b窦]见肿块。考虑[胃]癌。胃周脂肪清。", {"PRIMARY_SITE": ["胃窦"]}),
    ],
)
def test_alignment_chooses_the_occurrences_that_are_the_tumour(markup, gold):
    text, spans = parse(markup)
    alignment = TASK.align(Document(text, fields=gold), build_vocabulary([text]), ["most_exact"])
    certain = [(e.start, e.end, e.label) for e in alignment.entities if not e.attributes["optional"]]
    assert (certain, alignment.misses) == ([span[:3] for span in spans], [])


def test_augmentation_keeps_labels_on_their_text():
    random, moved = Random(0), 0
    for _ in range(200):
        original = document_of(invented.report(random))
        again = shuffled(original)
        assert sorted(again.text) == sorted(original.text)
        assert sorted((e.label, e.text) for e in again.entities) == sorted((e.label, e.text) for e in original.entities)
        moved += again.text != original.text
        rewritten = document_of(rewriting.rewrite(segments_of(original), random))
        assert sorted(e.label for e in rewritten.entities) == sorted(e.label for e in original.entities)
        for entity in rewritten.entities:
            assert rewritten.text[entity.start : entity.end] == entity.text
            assert entity.label != "PRIMARY_SIZE" or sizes.millimetres(entity.text)
    assert moved > 80
