"""The label set of each task, with the Chinese names that data files and spreadsheets use."""

from collections.abc import Iterable
from dataclasses import replace

from hanmed.core.document import Document

PRIMARY_SITE = "PRIMARY_SITE"
PRIMARY_SIZE = "PRIMARY_SIZE"
METASTATIC_SITE = "METASTATIC_SITE"

TASK_LABELS = {
    "tumor": {PRIMARY_SITE: "肿瘤原发部位", PRIMARY_SIZE: "原发病灶大小", METASTATIC_SITE: "转移部位"},
    "tcm": {
        "DRUG": "药品",
        "DRUG_INGREDIENT": "药物成分",
        "DISEASE": "疾病",
        "SYMPTOM": "症状",
        "SYNDROME": "证候",
        "DISEASE_GROUP": "疾病分组",
        "FOOD": "食物",
        "FOOD_GROUP": "食物分组",
        "PERSON_GROUP": "人群",
        "DRUG_GROUP": "药品分组",
        "DRUG_DOSAGE": "药物剂型",
        "DRUG_TASTE": "药物性味",
        "DRUG_EFFICACY": "中药功效",
    },
    "clinical": {
        "DIAGNOSIS": "疾病和诊断",
        "ANATOMY": "解剖部位",
        "LAB_TEST": "实验室检验",
        "IMAGING": "影像检查",
        "DRUG": "药物",
        "SURGERY": "手术",
    },
}


def chinese_names(task: str | None) -> dict[str, str]:
    """Label to Chinese name. A model with its user's own labels has no task, and so no names."""
    return TASK_LABELS[task] if task else {}


def labels_in(documents: Iterable[Document]) -> set[str]:
    """The labels that have at least one entity or value."""
    found: set[str] = set()
    for document in documents:
        found.update(entity.label for entity in document.entities)
        found.update(label for label, values in document.fields.items() if values)
    return found


def with_task_labels(documents: Iterable[Document], task: str | None) -> list[Document]:
    """Copies of gold documents in which the task's Chinese label names are the English ones."""
    english = {name: label for label, name in chinese_names(task).items()}
    return [
        replace(
            document,
            entities=[replace(e, label=english.get(e.label, e.label)) for e in document.entities],
            fields={english.get(label, label): values for label, values in document.fields.items()},
        )
        for document in documents
    ]
