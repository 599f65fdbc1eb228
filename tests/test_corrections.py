"""A reviewer's edits, from the model's document to the one that every view and download shows."""

import copy
from random import Random

import pytest

import hanmed
from hanmed import HanmedError
from hanmed.core.amendments import Amendment
from hanmed.review.corrections import corrected
from hanmed.review.edits import Edits, Mark, check
from hanmed.tasks.tumor import tables
from hanmed.tasks.tumor.cards.recoding import set_value
from hanmed.tasks.tumor.words import catalogue

BREAST = "左乳外上象限见肿块，大小约2.1cm×1.5cm。左乳癌。结论：左侧乳腺癌。"


class Review:
    """Changes a record as the page does."""

    def __init__(self, model, text):
        self.model, self.original = model, model(text)
        self.document, self.edits = corrected(self.original, model.task, Edits())

    def save(self, change):
        change(edits := copy.deepcopy(self.edits))
        check(edits, self.edits, self.model.task.schema, self.model.labels)
        self.document, self.edits = corrected(self.original, self.model.task, edits)
        return self

    def set(self, card=0, **values):
        return self.save(lambda edits: edits.amendments["tumors"][card].values.update(values))

    def mark(self, *, remove=(), add=()):
        text = self.document.text
        kept = [(e.start, e.end, e.label) for e in self.document.entities if e.text not in remove]
        kept += [(text.index(word), text.index(word) + len(word), label) for word, label in add]
        marks = [Mark(start=start, end=end, label=label) for start, end, label in kept]
        return self.save(lambda edits: setattr(edits, "marks", marks))

    def cards(self, *keys):
        return [tuple(card[key] for key in keys) for card in self.document.tumors]

    def row(self):
        return {column.heading.zh: column.cell(self.document, True) for column in tables.COLUMNS}


def test_no_edit_changes_nothing(tumor):
    review = Review(tumor, BREAST + "腋窝淋巴结转移。ER(+)。")
    assert review.document == review.original


def test_a_code_and_side_reach_the_row_and_every_mention(tumor):
    review = Review(tumor, BREAST).set(icd10="C50.2").set(laterality="right")
    assert review.cards("site", "icd10", "topography") == [("右乳腺内上象限", "C50.2", "C50.2")]
    assert review.row().items() >= {"建议ICD-10": "C50.2", "侧别": "右", "原发部位规范名": "右乳腺内上象限"}.items()
    assert review.document.fields["PRIMARY_SITE"] == ["右乳腺内上象限"]
    assert {e.attributes["laterality"] for e in review.document.entities if e.label == "PRIMARY_SITE"} == {"right"}


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("右肺癌。", {"laterality": "left"}, ("左肺", "left", "C34.9", "C34.9", "8010/3")),
        ("右侧乳腺癌。", {"laterality": None}, ("乳腺", None, "C50.9", "C50.9", "8010/3")),
        ("右肺癌。", {"icd10": "C16.3"}, ("胃窦", None, "C16.3", "C16.3", "8010/3")),
        ("右肺癌。", {"site": "左肺下叶"}, ("左肺下叶", "left", "C34.3", "C34.3", "8010/3")),
        ("直肠癌。", {"topography": "C19.9"}, ("直乙交界", None, "C19", "C19.9", "8010/3")),
        ("左乳癌。", {"morphology": "8500/2"}, ("左乳腺", "left", "D05.1", "C50.9", "8500/2")),
        ("宫颈癌。", {"icd10": "D06.9"}, ("宫颈", None, "D06.9", "C53.9", "8010/2")),
        ("胃窦癌。", {"icd10": "C83.3"}, ("胃窦", None, "C83.3", "C16.3", "9680/3")),
        ("胃窦癌。", {"histology": "印戒细胞癌"}, ("胃窦", None, "C16.3", "C16.3", "8490/3")),
        ("肝癌。", {"icd10": "C22.1"}, ("肝内胆管", None, "C22.1", "C22.1", "8010/3")),
    ],
)
def test_a_value_brings_the_others_into_line(tumor, text, values, expected):
    assert Review(tumor, text).set(**values).cards("site", "laterality", "icd10", "topography", "morphology") == [
        expected
    ]


def test_every_code_can_be_chosen_and_gives_valid_others(tumor):
    [card] = tumor("右肺上叶腺癌。").tumors
    for code in catalogue.icd10_codes():
        set_value(own := copy.deepcopy(card), "icd10", code)
        assert own["icd10"] == code and own["topography"] in catalogue.topographies()
        assert own["morphology"] in catalogue.morphologies(), code


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        *[({"icd10": code}, "no valid value") for code in ("C99", "肺", "", None, "C34")],
        *[
            ({key: value}, "no valid value")
            for key, value in (("grade", 7), ("grade", "2"), ("size_mm", [0]), ("date", "昨天"))
        ],
        ({"date": "2023-02-30"}, "no such day"),
        ({"nodes_positive": 5, "nodes_examined": 3}, "more positive"),
        ({"morphology": "8000/0"}, "not registered"),
        ({"entities": [9]}, "no value entities"),
    ],
)
def test_what_is_not_valid_is_refused(tumor, values, cause):
    with pytest.raises(HanmedError, match=cause):
        Review(tumor, "胃窦癌。").set(**values)


def test_moving_or_relabelling_a_mark_resets_nothing(tumor):
    review = Review(tumor, "右肺上叶癌，肝右叶转移。").set(icd10="C34.3", grade=2)
    review.save(lambda edits: edits.amendments["tumors"][0].lists["metastases"][0].values.update(certainty="suspected"))
    review.mark(remove=["右肺上叶", "肝右叶"], add=[("右肺", "PRIMARY_SITE"), ("肝", "METASTATIC_SITE")])
    assert review.cards("icd10", "grade") == [("C34.3", 2)] and review.row()["疑似转移部位"] == "肝"


def test_the_status_follows_the_cards(tumor):
    review = Review(tumor, "右肺上叶癌。")
    assert review.set(certainty="suspected").document.status == "suspected"
    assert (review.mark(remove=["右肺上叶"]).document.status, review.cards()) == ("none", [])
    assert review.mark(add=[("右肺", "PRIMARY_SITE")]).cards("certainty") == [("suspected",)]

    review = Review(tumor, "胃窦见溃疡。")
    assert review.document.status == "none"
    assert (
        review.mark(add=[("胃窦", "PRIMARY_SITE")]).cards("icd10") == [("C16.3",)] and review.document.status != "none"
    )

    review = Review(tumor, "见溃疡。")
    review.save(lambda edits: edits.amendments["tumors"].append(Amendment(1, values={"icd10": "C16.9"}, is_added=True)))
    assert (review.document.status, review.cards("site"), review.document.fields["PRIMARY_SITE"]) == (
        "malignant",
        [("胃",)],
        ["胃"],
    )


def test_the_cards_follow_a_status_that_she_sets(tumor):
    review = Review(tumor, "直肠癌，肝转移。").set(grade=3)
    assert review.save(lambda edits: setattr(edits, "status", "suspected")).cards("certainty") == [("suspected",)]
    assert (review.save(lambda edits: setattr(edits, "status", "none")).cards(), review.document.fields) == ([], {})
    assert review.save(lambda edits: setattr(edits, "status", None)).cards("grade") == [(3,)]


def test_a_second_primary_that_is_the_first_becomes_one_with_it(tumor):
    review = Review(tumor, "乙状结肠腺癌，pT3N0M0。另见右肺癌，骨转移。")
    assert review.cards("icd10") == [("C18.7",), ("C34.9",)]
    [card] = review.set(1, icd10="C18.7").document.tumors
    assert (card["icd10"], card["tnm"], [own["site"] for own in card["metastases"]]) == ("C18.7", "pT3N0M0", ["骨"])
    assert review.set(grade=1).cards("icd10", "grade") == [("C18.7", 1)]


def test_a_removed_card_leaves_its_metastases_to_the_other(tumor):
    review = Review(tumor, "乙状结肠腺癌。另见右肺癌，骨转移。")
    review.edits.amendments["tumors"][1].is_removed = True
    review.mark(remove=["右肺"])
    assert review.cards("icd10") == [("C18.7",)] and review.row()["转移器官"] == "骨"


def test_two_cards_of_one_organ_keep_their_own_values(tumor):
    review = Review(tumor, "胃窦腺癌。胃体弥漫大B细胞淋巴瘤。").set(stage="I").set(1, stage="III")
    review.edits.amendments["tumors"][0].is_removed = True
    assert review.mark(remove=["胃窦", "腺癌"]).set(grade=2).cards("icd10", "stage", "grade") == [("C83.3", "III", 2)]

    review = Review(tumor, "左乳浸润性导管癌。")
    review.save(lambda edits: edits.amendments["tumors"].append(Amendment(2, values={"icd10": "C50.9"}, is_added=True)))
    review.edits.amendments["tumors"][0].is_removed = True
    assert review.mark(remove=["左乳", "浸润性导管癌"]).set(grade=2).cards("morphology", "grade") == [("8000/3", 2)]


def test_a_metastasis_and_a_size_reach_the_row(tumor):
    review = Review(tumor, BREAST + "肝转移。").set(size_mm=[30, 20.5])

    def change(edits):
        spread = edits.amendments["tumors"][0].lists["metastases"]
        spread[0].values["site"] = "脾"
        spread.append(
            Amendment(9, values={"site": "腋窝淋巴结", "certainty": "suspected", "regional": True}, is_added=True)
        )

    row = review.save(change).row()
    assert [row[key] for key in ("病灶大小(mm)", "转移器官", "疑似转移部位", "区域性转移")] == [
        "30×20.5",
        "脾,淋巴结",
        "腋窝淋巴结",
        "腋窝淋巴结",
    ]
    assert review.document.fields["METASTATIC_SITE"] == ["脾", "腋窝淋巴结"]
    assert review.document.fields["PRIMARY_SIZE"] == ["30×20.5mm"]


def test_an_inserts_product_and_roles():
    review = Review(hanmed.load("tcm"), "【药品名称】安心丸\n【禁忌】孕妇禁用。")
    review.save(lambda edits: edits.amendments["product"][0].values.update(maker="某药厂"))
    at = review.document.text.index("孕妇")
    marks = [Mark(start=at, end=at + 2, label="PERSON_GROUP", attributes={"role": "caution"})]
    document = review.save(lambda edits: setattr(edits, "marks", marks)).document
    assert (document.product.name, document.product.maker) == ("安心丸", "某药厂")
    assert document.entities[0].attributes["role"] == "caution"


REPORTS = [
    BREAST + "腋窝淋巴结转移（2/9）。ER(+)。",
    "乙状结肠腺癌，pT3N0M0。另见右肺癌，骨转移，肝转移可能。",
    "胃窦腺癌。胃体弥漫大B细胞淋巴瘤。",
    "胃窦见溃疡，肝见囊肿。",
]
VALUES = {
    "icd10": ["C18.7", "C50.4", "C83.3", "D32.0", "C80.9"],
    "morphology": ["8500/2", "9680/3"],
    "laterality": ["left", None],
    "site": ["右肺下叶", "某处", None],
    "certainty": ["suspected", "definite"],
    "size_mm": [[12], None],
}


def random_edit(random, review):
    """One of the things that the page can do."""
    edits, document = copy.deepcopy(review.edits), review.document
    cards = edits.amendments["tumors"]
    marks = [Mark(start=e.start, end=e.end, label=e.label) for e in document.entities]
    card = random.choice(cards[: len(document.tumors)]) if document.tumors else None
    action = random.choice(["set", "set", "spread", "remove", "add", "unmark", "mark", "status"])
    if action == "set" and card:
        card.values.pop(key := random.choice(list(VALUES)), None)
        card.values[key] = random.choice(VALUES[key])
    elif action == "spread" and card:
        card.lists["metastases"].append(Amendment(random.randrange(99, 999), values={"site": "脑"}, is_added=True))
    elif action == "remove" and card:
        card.is_removed = True
        edits.marks = [mark for at, mark in enumerate(marks) if at not in card.evidence[""]]
    elif action == "add":
        cards.append(Amendment(random.randrange(99, 999), values={"icd10": "C61"}, is_added=True))
    elif action == "unmark" and marks:
        edits.marks = random.sample(marks, len(marks) - 1)
    elif action == "mark":
        start = random.randrange(len(document.text) - 2)
        free = [mark for mark in marks if mark.end <= start or mark.start >= start + 2]
        edits.marks = [*free, Mark(start=start, end=start + 2, label=random.choice(review.model.labels))]
    elif action == "status":
        edits.status = random.choice(["suspected", "malignant", "treated", None])
    return edits


@pytest.mark.parametrize("seed", [*range(60), 169, 264])
def test_any_run_of_edits_gives_a_document_that_the_next_save_keeps(tumor, seed):
    random = Random(seed)
    review = Review(tumor, random.choice(REPORTS))
    for _ in range(12):
        try:
            review.document, review.edits = corrected(review.original, tumor.task, random_edit(random, review))
        except HanmedError as error:
            assert "not registered" in str(error)
        document, sheet = review.document, tumor.task.patient_sheet
        assert corrected(review.original, tumor.task, review.edits)[0] == document
        for card, amendment in zip(document.tumors, review.edits.amendments["tumors"], strict=False):
            assert not amendment.is_removed and card.icd10 in catalogue.icd10_codes()
            assert len(card.metastases) == sum(not own.is_removed for own in amendment.lists["metastases"])
        assert not (document.tumors and document.status == "none")
        if document.tumors:
            assert list(sheet.rows([sheet.report(document, None)], lambda _: [], chinese=True))
