"""The bundled tumour model's report cards, on invented reports."""

import json

import pytest
from conftest import write_jsonl

from hanmed import HanmedError
from hanmed.core.spans import Span
from hanmed.tasks.tumor.words import values
from hanmed.tasks.tumor.words.codes import icd10
from hanmed.tasks.tumor.words.kinds import kind_of, words
from hanmed.tasks.tumor.words.places import of_code, place_of
from hanmed.tasks.tumor.words.vocabulary import vocabulary

GASTRECTOMY = (
    "2024-01-20行远端胃切除，标本大小15×9×2cm。（胃窦）低分化腺癌，肿瘤大小4×3cm，脉管内见癌栓，未见神经侵犯，两端切缘未见癌。"
    "小弯侧淋巴结3/12，大弯侧淋巴结0/8。HER2(2+)，Ki-67(+70%)。pT3N2M0，IIIA期。"
)


def test_a_pathology_report_becomes_a_card(tumor):
    document = tumor(GASTRECTOMY)
    [card] = document.tumors
    expected = {
        "site": "胃窦",
        "laterality": None,
        "icd10": "C16.3",
        "topography": "C16.3",
        "histology": "腺癌",
        "morphology": "8140/3",
        "grade": 3,
        "basis": "histology",
        "certainty": "definite",
        "size_mm": [40.0, 30.0],
        "tnm": "pT3N2M0",
        "stage": "IIIA",
        "nodes_positive": 3,
        "nodes_examined": 20,
        "margin_involved": False,
        "vascular_invasion": True,
        "perineural_invasion": False,
        "biomarkers": [{"name": "HER2", "result": "2+"}, {"name": "Ki67", "result": "70%"}],
    }
    assert {key: card[key] for key in expected} == expected
    assert [(own.organ, own.regional) for own in card.metastases] == [("淋巴结", True)]
    assert {"胃窦", "腺癌", "4×3cm", "3/12", "pT3N2M0"} <= {document.entities[number].text for number in card.entities}
    assert document.status == "malignant"


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("出院诊断：1.AML-M2 2.肺部感染", ["C92.0 9874/3"]),
        ("急性髓系白血病（M3）", ["C92.4 9866/3"]),
        ("DLBCL化疗后", ["C83.3 9680/3"]),
        ("（胃体）弥漫大B细胞淋巴瘤。", ["C83.3 9680/3"]),
        ("经典型霍奇金淋巴瘤（混合细胞型）", ["C81.2 9652/3"]),
        ("多发性骨髓瘤；2型糖尿病", ["C90.0 9732/3"]),
        ("右附件区肿块，考虑卵巢癌。", ["C56 8010/3"]),
        ("前纵隔肿块，考虑胸腺癌。", ["C37 8586/3"]),
        ("肝胆管细胞癌", ["C22.1 8160/3"]),
        ("左跟骨软骨肉瘤", ["C40.3 9220/3"]),
        ("右股骨旁软组织肉瘤", ["C49.2 8800/3"]),
        ("（左足底）恶性黑色素瘤", ["C43.7 8720/3"]),
        ("（鼻部皮肤）基底细胞癌", ["C44.3 8090/3"]),
        ("右眼球摘除标本：视网膜母细胞瘤", ["C69.2 9510/3"]),
        ("（左乳）浸润性癌，非特殊类型，II级。", ["C50.9 8500/3"]),
        ("（右乳外上象限）导管原位癌。", ["D05.1 8500/2"]),
        ("（宫颈）CIN III级。", ["D06.9 8077/2"]),
        ("（甲状腺右叶）乳头状癌。", ["C73 8260/3"]),
        ("（胰尾）神经内分泌肿瘤，G2。", ["C25.2 8249/3"]),
        ("（直肠）中分化腺癌，部分为黏液腺癌。", ["C20 8140/3"]),
        ("活检：腺癌。术后病理：（乙状结肠）黏液腺癌。", ["C18.7 8480/3"]),
        ("（左额部）脑膜瘤，WHO 1级。", ["D32.0 9530/0"]),
        ("1.前列腺癌 2.慢性淋巴细胞白血病", ["C61 8010/3", "C91.1 9823/3"]),
        ("1.（食管）鳞状细胞癌；2.（胃窦）腺癌。", ["C15.9 8070/3", "C16.3 8140/3"]),
        ("（肝穿刺）转移性腺癌，符合乳腺来源。", ["C50.9 8140/3"]),
        ("（肝）转移性结肠腺癌。", ["C18.9 8140/3"]),
        ("（右额叶）转移性腺癌，来源待查。", ["C80.9 8140/3"]),
        ("肝继发恶性肿瘤；胃窦恶性肿瘤", ["C16.3 8000/3"]),
        ("胃窦腺癌，并大网膜内多灶性癌转移。", ["C16.3 8140/3"]),
    ],
)
def test_codes(tumor, text, codes):
    assert [f"{card.icd10} {card.morphology}" for card in tumor(text).tumors] == codes


@pytest.mark.parametrize(
    "text",
    [
        "（左肺下叶）硬化性肺细胞瘤。",
        "（右肾）嗜酸细胞瘤。",
        "术前诊断：肝癌。病理诊断：（肝左叶）海绵状血管瘤。",
        "临床诊断：淋巴瘤？诊断：（颈部）坏死性淋巴结炎。",
        "疑前列腺癌行穿刺。12针均为良性前列腺增生。",
        "（宫颈）CIN I-II级。",
        "双侧乳突炎。",
        "1.慢性胃炎 2.胃癌家族史 3.肺癌肿瘤标志物正常",
        "急性播散性脑脊髓炎",
    ],
)
def test_what_is_no_tumour(tumor, text):
    document = tumor(text)
    assert (document.tumors, document.status, document.entities) == ([], "none", [])


def test_a_benign_biopsy_of_another_organ_overturns_nothing(tumor):
    assert [card.icd10 for card in tumor("临床诊断：胃癌。病理诊断：（乙状结肠）炎性息肉。").tumors] == ["C16.9"]


@pytest.mark.parametrize(
    ("nodes", "counts"),
    [
        ("肠周淋巴结0/4。", (0, 4)),
        ("肠周淋巴结（4/19）。", (4, 19)),
        ("肠周淋巴结17枚，其中2枚见癌转移（2/17）。", (2, 17)),
        ("肠周淋巴结十二枚，均未见癌转移。", (0, 12)),
        ("淋巴结见癌转移3/15（肠周2/10，中央组1/5）。", (3, 15)),
        ("一站（3/8个）、中间组（1/8个）淋巴结癌转移，中央组（2个）淋巴结未查见癌。", (4, 18)),
        ("浸润深度大于1/2肌层，淋巴结0/9。", (0, 9)),
    ],
)
def test_each_node_counts_once(tumor, nodes, counts):
    [card] = tumor("（直肠）中分化腺癌。" + nodes).tumors
    assert (card.nodes_positive, card.nodes_examined) == counts
    assert {own.organ for own in card.metastases} == ({"淋巴结"} if counts[0] else set())


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("肝叶切除标本，大小12×8×5cm，切面见一结节，大小4.5×4×3cm。诊断：（肝左叶）肝细胞癌。", [45, 40, 30]),
        ("（胃窦活检）灰白组织一块，大小0.4×0.3×0.2cm。诊断：（胃窦）腺癌。", None),
        ("鞍区垂体腺瘤，大小约2×1.5cm。", [20, 15]),
    ],
)
def test_the_size_is_the_tumours(tumor, text, size):
    assert [card.size_mm for card in tumor(text).tumors] == [size]


def test_a_diagnosed_bone_metastasis_takes_the_bones_that_the_findings_destroy(tumor):
    [card] = tumor("胸骨、右侧第5肋骨及左侧髂骨见骨质破坏。肝见囊肿。左乳癌术后，多发骨转移。").tumors
    assert {own.site for own in card.metastases} - {"骨"} == {"胸骨", "右第5肋骨", "左髂骨"}
    assert not tumor("胸骨见骨质破坏，考虑结核。左乳癌术后。").tumors[0].metastases


@pytest.mark.parametrize(
    ("read", "text", "value"),
    [
        (values.grade, "中-低分化", 3),
        (values.grade, "Ⅱ-Ⅲ级", 3),
        (values.grade, "gleason 3+4", None),
        (values.tnm, "ypt3 n2a mo", "ypT3N2aM0"),
        (values.tnm, "pt1n2am1aiva期", "pT1N2aM1a"),
        (values.stage, "Ⅲb期", "IIIB"),
        (values.biomarker, "c-erbb-2(++)", ("HER2", "2+")),
        (values.biomarker, "egfr 19del突变", ("EGFR", "mutant")),
        (values.biomarker, "kras g12d突变", ("KRAS", "mutant")),
        (values.date_of, "2015年3月", "2015-03"),
    ],
)
def test_values(read, text, value):
    assert read(text) == value


def test_each_word_of_the_vocabularies_leads_to_its_own_code():
    for name, organ in vocabulary("topography")["organs"].items():
        for code, part in organ.get("parts", {}).items():
            assert {place_of(word).code for word in part.get("words", [])} <= {code}, (name, code)
    for kind, _ in words().values():
        assert kind.behaviour < 2 or icd10(of_code(kind.topography or "C80.9"), kind)[0] in "CD"
    assert icd10(of_code("C22.0"), kind_of("8170/3")) == "C22.0"


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("右肺上叶癌，纵隔淋巴结转移。", []),
        ("颈部淋巴结转移癌。", ["no_site"]),
        ("左肺癌伴多发转移。", ["no_metastatic_site"]),
        ("（腮腺）某某细胞瘤。", ["unknown_kind"]),
    ],
)
def test_the_flag_says_why(tumor, text, reasons):
    assert [reason.code for reason in tumor(text).review_reasons] == reasons


def test_evaluate_scores_cards_and_train_refuses_such_gold(cli, tmp_path):
    wanted = [("胃窦腺癌", "C16.3"), ("贲门腺癌", "C16"), ("胃体腺癌", "C16.3"), ("直肠癌", "C18.7")]
    write_jsonl(tmp_path / "gold.jsonl", [{"text": text, "want": {"icd10": [code]}} for text, code in wanted])
    scores = json.loads(cli("evaluate", "tumor", "gold.jsonl", "--json", "--errors", "errors.jsonl").out)["want"]
    assert (scores["icd10"], scores["category"], scores["right"]) == (50, 75, 50)
    assert len((tmp_path / "errors.jsonl").read_bytes().splitlines()) == 2
    with pytest.raises(HanmedError, match="can score a model, but not teach one"):
        cli("train", "tumor", "gold.jsonl", "-o", "model", "--encoder", "")


def test_evaluate_leaves_out_the_labels_that_the_gold_never_uses(cli, tmp_path):
    write_jsonl(tmp_path / "gold.jsonl", [{"text": "（胃窦）低分化腺癌。", "fields": {"PRIMARY_SITE": ["胃窦"]}}])
    printed = cli("evaluate", "tumor", "gold.jsonl", "--json")
    assert json.loads(printed.out)["value"]["f1"] == 100
    assert "Not scored" in printed.err and "HISTOLOGY" in printed.err


@pytest.mark.parametrize("grade", ["BI-RADS — US 4a级", "BI-RADS-US分级 5 级", "BI-RADS MRI 4类", "BI-RADS 4类"])
def test_a_suspicious_grade_may_name_its_method(tumor, grade):
    assert tumor(f"左乳低回声结节（{grade}）。").status == "suspected"
    assert tumor(f"左乳低回声结节（{grade.translate(str.maketrans('45', '33'))}）。").status == "none"


@pytest.mark.parametrize("depth", ["浸及肌层2/3", "侵犯宫颈间质深度>1/2", "浸润1/2肌层", "累及肠壁3/4周"])
def test_a_share_of_a_wall_is_no_node_count(tumor, depth):
    text = f"病理诊断：子宫内膜样腺癌，{depth}，送检淋巴结未见癌转移（0/9）。"
    [card] = tumor(text).tumors
    assert (card.nodes_positive, card.nodes_examined, card.metastases) == (0, 9, [])
    report, at = tumor.task.read(text), text.index("/") - 1
    kept = tumor.task.choose([Span(at, at + 3, "NODE_COUNT", 0.9)], report, ["vocabulary"])
    assert at not in [span.start for span in kept]
