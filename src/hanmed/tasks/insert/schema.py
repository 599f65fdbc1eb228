"""What is found in a package insert."""

from hanmed.context.fields import NEGATED, ROLE
from hanmed.core.schema import Name, Schema

SCHEMA = Schema(
    title=Name("Package inserts", "中药说明书"),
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
    attributes=(ROLE, NEGATED),
)
