"""What is found in a tumour report."""

from dataclasses import replace

from hanmed.context import fields
from hanmed.core.schema import NOTHING_FOUND, Field, Name, Schema

PRIMARY_SITE = "PRIMARY_SITE"
PRIMARY_SIZE = "PRIMARY_SIZE"
METASTATIC_SITE = "METASTATIC_SITE"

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

SCHEMA = Schema(
    title=Name("Tumour reports", "肿瘤报告"),
    about=Name("Primary site, size and metastases", "原发部位、病灶大小、转移部位"),
    labels={
        PRIMARY_SITE: Name("Primary site", "肿瘤原发部位"),
        PRIMARY_SIZE: Name("Primary size", "原发病灶大小"),
        METASTATIC_SITE: Name("Metastatic site", "转移部位"),
    },
    attributes=(ORGAN, LATERALITY, ICD10, MILLIMETRES, CERTAINTY),
    statuses={
        "malignant": Name("Malignant", "恶性"),
        "suspected": Name("Suspected", "疑似"),
        "treated": Name("Treated", "治疗后"),
        NOTHING_FOUND: Name("No tumour", "无"),
    },
)
