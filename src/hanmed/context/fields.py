"""The attributes that the context engine gives."""

from hanmed.core.schema import Field, Name

DEFINITE, SUSPECTED = "definite", "suspected"
PATIENT, FAMILY = "patient", "family"

NEGATED = Field("negated", bool, Name("Negated", "否定"), usual=False, style="struck")
CERTAINTY = Field(
    "certainty",
    str,
    Name("Certainty", "确定性"),
    choices={DEFINITE: Name("Definite", "明确"), SUSPECTED: Name("Suspected", "疑似")},
    usual=DEFINITE,
    style="dashed",
)
SUBJECT = Field(
    "subject",
    str,
    Name("Subject", "对象"),
    choices={PATIENT: Name("Patient", "患者本人"), FAMILY: Name("Family", "家族")},
    usual=PATIENT,
)
ROLE = Field(
    "role",
    str,
    Name("Role", "角色"),
    choices={
        "indication": Name("Indication", "适应"),
        "contraindication": Name("Contraindication", "禁忌"),
        "caution": Name("Caution", "慎用"),
        "adverse_reaction": Name("Adverse reaction", "不良反应"),
        "interaction": Name("Interaction", "相互作用"),
        "excipient": Name("Excipient", "辅料"),
    },
)
