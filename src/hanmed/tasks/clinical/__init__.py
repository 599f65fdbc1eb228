"""Clinical notes."""

from pathlib import Path

from hanmed.context.fields import NEGATED
from hanmed.context.negation import negated
from hanmed.context.task import NEGATED_COLUMN, TaskInContext
from hanmed.core.columns import Column
from hanmed.core.schema import Name, Schema
from hanmed.core.spans import Span
from hanmed.core.task import Description

SCHEMA = Schema(
    title=Name("Clinical notes", "临床病历"),
    about=Name("Diagnoses, surgery, drugs and tests", "诊断、手术、药物、检查检验"),
    labels={
        "DIAGNOSIS": Name("Diagnosis", "疾病和诊断"),
        "ANATOMY": Name("Anatomy", "解剖部位"),
        "LAB_TEST": Name("Lab test", "实验室检验"),
        "IMAGING": Name("Imaging", "影像检查"),
        "DRUG": Name("Drug", "药物"),
        "SURGERY": Name("Surgery", "手术"),
    },
    attributes=(NEGATED,),
    may_nest=True,
)


class Clinical(TaskInContext):
    def describe(self, spans: list[Span], reading: str) -> Description:
        return Description([{"negated": flag} for flag in negated(spans, reading)] if spans else [])

    def columns(self) -> list[Column]:
        return [NEGATED_COLUMN]


TASK = Clinical("clinical", SCHEMA, Path(__file__).with_name("lexicon.toml"))
