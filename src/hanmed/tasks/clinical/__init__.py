"""Clinical notes."""

from collections.abc import Sequence
from pathlib import Path

from hanmed.context.fields import CERTAINTY, DEFINITE, FAMILY, NEGATED, PATIENT, SUBJECT, SUSPECTED
from hanmed.context.reading import Reading
from hanmed.context.task import NEGATED_COLUMN, TaskInContext
from hanmed.core.columns import Column, listing
from hanmed.core.schema import Name, Schema
from hanmed.core.spans import Span
from hanmed.core.task import Description
from hanmed.tasks.clinical.completion import completed

SCHEMA = Schema(
    title=Name("Clinical notes", "临床病历"),
    about=Name("Diagnoses, symptoms, surgery, drugs and tests", "诊断、症状、手术、药物、检查检验"),
    labels={
        "DIAGNOSIS": Name("Diagnosis", "疾病和诊断"),
        "ANATOMY": Name("Anatomy", "解剖部位"),
        "LAB_TEST": Name("Lab test", "实验室检验"),
        "IMAGING": Name("Imaging", "影像检查"),
        "DRUG": Name("Drug", "药物"),
        "SURGERY": Name("Surgery", "手术"),
        "SYMPTOM": Name("Symptom", "症状"),
    },
    attributes=(NEGATED, CERTAINTY, SUBJECT),
    may_nest=True,
)


def _having(key: str, value: str, heading: str) -> Column:
    return listing(
        Name(value, heading), lambda document: (e.value for e in document.entities if e.attributes.get(key) == value)
    )


class Clinical(TaskInContext):
    rules = ("forms",)
    known_labels = ("SYMPTOM", "DIAGNOSIS")

    def choose(self, spans: list[Span], reading: Reading, rules: Sequence[str]) -> list[Span]:
        return completed(spans, reading, self.known) if "forms" in rules else spans

    def describe(self, spans: list[Span], reading: Reading) -> Description:
        return Description(
            [
                {
                    "negated": own.negated,
                    "certainty": SUSPECTED if own.suspected else DEFINITE,
                    "subject": FAMILY if own.family else PATIENT,
                }
                for own in (reading.assertions(spans) if spans else ())
            ]
        )

    def columns(self) -> list[Column]:
        return [NEGATED_COLUMN, _having("certainty", SUSPECTED, "疑似项"), _having("subject", FAMILY, "家族史项")]


TASK = Clinical("clinical", SCHEMA, Path(__file__).with_name("lexicon.toml"))
