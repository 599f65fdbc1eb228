"""What is found in a package insert."""

from hanmed.context.fields import NEGATED, ROLE
from hanmed.core.schema import Field, Name, Schema

# The labels that have a role, with the kind of entity that the cues take them for.
KINDS = {
    **dict.fromkeys(["DISEASE", "DISEASE_GROUP", "SYMPTOM", "SYNDROME"], "condition"),
    **dict.fromkeys(["FOOD", "FOOD_GROUP"], "food"),
    **dict.fromkeys(["DRUG", "DRUG_GROUP", "DRUG_INGREDIENT"], "drug"),
    "PERSON_GROUP": "person",
}
PROCESSING, AMOUNT = Field("processing", str, Name("Processing", "炮制")), Field("amount", str, Name("Amount", "用量"))
PRODUCT = (
    Field("name", str, Name("Name", "药品名称")),
    Field("approval_number", str, Name("Approval number", "批准文号")),
    Field("maker", str, Name("Maker", "生产企业")),
    Field("specification", str, Name("Specification", "规格")),
    Field("dosage", str, Name("Dosage", "用法用量")),
    Field("storage", str, Name("Storage", "贮藏")),
    Field("shelf_life", str, Name("Shelf life", "有效期")),
    Field("sections", dict, Name("Sections", "各项"), is_brief=False),
)

SCHEMA = Schema(
    title=Name("Package inserts", "药品说明书"),
    about=Name("Ingredients, efficacy, syndromes and more", "成分、功效、症状、证候等 13 类"),
    labels={
        "DRUG": Name("Drug", "药品"),
        "DRUG_INGREDIENT": Name("Drug ingredient", "药物成分"),
        "DISEASE": Name("Disease", "疾病"),
        "SYMPTOM": Name("Symptom", "症状"),
        "SYNDROME": Name("Syndrome", "证候"),
        "DISEASE_GROUP": Name("Disease group", "疾病分组"),
        "FOOD": Name("Food", "食物"),
        "FOOD_GROUP": Name("Food group", "食物分组"),
        "PERSON_GROUP": Name("Person group", "人群"),
        "DRUG_GROUP": Name("Drug group", "药品分组"),
        "DRUG_DOSAGE": Name("Dosage form", "药物剂型"),
        "DRUG_TASTE": Name("Drug taste", "药物性味"),
        "DRUG_EFFICACY": Name("Drug efficacy", "中药功效"),
    },
    attributes=(ROLE, NEGATED, PROCESSING, AMOUNT),
    values=(Field("product", PRODUCT, Name("Product", "药品")),),
)
