"""What is found in a tumour report."""

from dataclasses import replace
from typing import Any

from hanmed.context import fields
from hanmed.core.schema import NOTHING_FOUND, Field, Name, Schema
from hanmed.tasks.tumor.words import catalogue

PRIMARY_SITE = "PRIMARY_SITE"
PRIMARY_SIZE = "PRIMARY_SIZE"
METASTATIC_SITE = "METASTATIC_SITE"
EVENT_LABELS = (PRIMARY_SITE, PRIMARY_SIZE, METASTATIC_SITE)  # those of Zhang et al.
HISTOLOGY = "HISTOLOGY"
GRADE = "GRADE"
TNM = "TNM"
STAGE = "STAGE"
NODE_COUNT = "NODE_COUNT"
MARGIN = "MARGIN"
INVASION = "INVASION"
BIOMARKER = "BIOMARKER"
DIAGNOSIS_DATE = "DIAGNOSIS_DATE"
PATHOLOGY_LABELS = frozenset([HISTOLOGY, GRADE, TNM, STAGE, NODE_COUNT, MARGIN, INVASION, BIOMARKER, DIAGNOSIS_DATE])

ORGAN = Field("organ", str, Name("Organ", "器官"), is_brief=False, is_shared=True)
LATERALITY = Field(
    "laterality",
    str,
    Name("Side", "侧别"),
    choices={"left": Name("Left", "左"), "right": Name("Right", "右"), "bilateral": Name("Bilateral", "双侧")},
    is_brief=False,
    is_shared=True,
)
CERTAINTY = replace(fields.CERTAINTY, is_shared=True)
ICD10 = Field("icd10", str, Name("ICD-10", "ICD-10"), is_shared=True)
MILLIMETRES = Field("mm", float, Name("Size", "病灶大小(mm)"), many=True, unit="mm")
_SURE = replace(CERTAINTY, is_required=True, decides_status=True)
_COUNT, _A_LENGTH = "[0-9]{1,3}", r"(?!0$)[0-9]{1,3}(?:\.[0-9]+)?"


def spelt_size(millimetres: list[float]) -> str:
    return MILLIMETRES.spelt(millimetres, chinese=False) + MILLIMETRES.unit


def _text(key: str, en: str, zh: str, **options: Any) -> Field:
    return Field(key, str, Name(en, zh), **options)


MORPHOLOGY = _text("morphology", "Morphology", "形态学编码")
GRADE_NUMBER = Field("grade", int, Name("Grade", "分级"), pattern="[1-4]", example="1, 2, 3, 4")
TNM_TEXT = _text("tnm", "TNM", "TNM", pattern=r"[a-z]{0,3}[TNM](?:[0-4xXa]|is)[0-9A-Za-z()+-]*", example="pT3N2aM0")
STAGE_TEXT = _text("stage", "Stage", "分期", pattern="(?:0|I{1,3}|IV)[A-Za-z0-9]{0,3}", example="IIIB")
POSITIVE = Field("nodes_positive", int, Name("Positive nodes", "阳性淋巴结数"), pattern=_COUNT, example="3")
EXAMINED = Field("nodes_examined", int, Name("Examined nodes", "检出淋巴结数"), pattern=_COUNT, example="12")
MARGIN_INVOLVED = Field("margin_involved", bool, Name("Margin involved", "切缘阳性"))
VASCULAR = Field("vascular_invasion", bool, Name("Vascular invasion", "脉管侵犯"))
PERINEURAL = Field("perineural_invasion", bool, Name("Perineural invasion", "神经侵犯"))
RESULT = _text("result", "Result", "结果")
_A_DATE = "(?:19|20)[0-9]{2}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12][0-9]|3[01]))?)?"
DATE = _text("date", "Date of diagnosis", "诊断日期", pattern=_A_DATE, example="2024-01-20, 2024-01, 2024")
BASES = {
    "histology": Name("Histology", "病理"),
    "cytology": Name("Cytology", "细胞学"),
    "imaging": Name("Imaging", "影像或内镜"),
    "clinical": Name("Clinical", "临床"),
}
METASTASIS = (
    _text("site", "Site", "部位", is_required=True),
    ORGAN,
    replace(_SURE, decides_status=False),
    Field("regional", bool, Name("Regional", "区域性")),
)
CARD = (
    _text("site", "Site", "原发部位"),
    replace(LATERALITY, is_brief=True),
    replace(ICD10, codes=catalogue.icd10_codes, is_required=True),
    _text("topography", "Topography", "解剖学编码", codes=catalogue.topographies, is_required=True),
    _text("histology", "Histology", "病理类型"),
    replace(MORPHOLOGY, codes=catalogue.morphologies, pattern="[0-9]{4}/[0-9]", is_required=True),
    GRADE_NUMBER,
    _text("basis", "Basis", "诊断依据", choices=BASES, is_required=True),
    _SURE,
    DATE,
    Field("size_mm", float, Name("Size", "大小(mm)"), many=True, unit="mm", pattern=_A_LENGTH, example="40 × 30"),
    TNM_TEXT,
    STAGE_TEXT,
    POSITIVE,
    EXAMINED,
    Field("metastases", METASTASIS, Name("Metastases", "转移"), many=True),
    MARGIN_INVOLVED,
    VASCULAR,
    PERINEURAL,
    Field(
        "biomarkers",
        (_text("name", "Name", "名称", is_required=True), RESULT),
        Name("Biomarkers", "分子标志物"),
        many=True,
    ),
    Field("entities", int, Name("Evidence", "依据"), many=True, is_brief=False),
)
_HOW = {
    "benign": Name("Benign specimen", "标本良性"),
    "excluded": Name("Metastasis excluded", "排除转移"),
    "not_seen": Name("No metastasis seen", "未见转移"),
}
RULED_OUT = (ORGAN, LATERALITY, _text("how", "How", "依据", choices=_HOW))

SCHEMA = Schema(
    title=Name("Tumour reports", "肿瘤报告"),
    about=Name("Site, histology, codes, stage and metastases", "部位、病理类型、编码、分期、转移"),
    labels={
        PRIMARY_SITE: Name("Primary site", "肿瘤原发部位"),
        PRIMARY_SIZE: Name("Primary size", "原发病灶大小"),
        METASTATIC_SITE: Name("Metastatic site", "转移部位"),
        HISTOLOGY: Name("Histology", "组织学类型"),
        GRADE: Name("Grade", "分化程度"),
        TNM: Name("TNM", "TNM分期"),
        STAGE: Name("Stage", "临床分期"),
        NODE_COUNT: Name("Node count", "淋巴结计数"),
        MARGIN: Name("Margin", "切缘"),
        INVASION: Name("Invasion", "脉管神经侵犯"),
        BIOMARKER: Name("Biomarker", "分子标志物"),
        DIAGNOSIS_DATE: Name("Diagnosis date", "诊断日期"),
    },
    attributes=(
        ORGAN,
        LATERALITY,
        ICD10,
        MILLIMETRES,
        CERTAINTY,
        MORPHOLOGY,
        GRADE_NUMBER,
        TNM_TEXT,
        STAGE_TEXT,
        POSITIVE,
        EXAMINED,
        MARGIN_INVOLVED,
        VASCULAR,
        PERINEURAL,
        RESULT,
        DATE,
    ),
    values=(
        Field("tumors", CARD, Name("Tumour", "肿瘤"), many=True),
        Field("ruled_out", RULED_OUT, Name("Ruled out", "已排除"), many=True, is_brief=False),
    ),
    statuses={
        "malignant": Name("Malignant", "恶性"),
        "suspected": Name("Suspected", "疑似"),
        "treated": Name("Treated", "治疗后"),
        "benign_cns": Name("Benign, of the brain", "中枢良性"),
        NOTHING_FOUND: Name("No tumour", "无"),
    },
    has_derived_attributes=True,
)
