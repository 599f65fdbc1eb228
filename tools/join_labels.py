"""Joins labels/ with their texts, as training and validation files: python tools/join_labels.py DATA OUT"""

import hashlib
import json
import sys
from dataclasses import replace
from pathlib import Path

from hanmed import Document, tasks
from hanmed.formats.reading import Source
from hanmed.formats.writing import Output
from hanmed.gold.splits import held_out

LABELS = Path(__file__).parent.parent / "labels"
NOTES = ("clinical/train-part1.txt", "clinical/train-part2.txt")
CONTEST_INSERTS = ("tcm/train", "tcm/headed-train.json", "tcm/headed-train.bio")
# The contest's labellers passed over many of these, such as half of the 过敏者.
OFTEN_SKIPPED = frozenset(["PERSON_GROUP", "DRUG", "DRUG_GROUP", "DRUG_INGREDIENT", "DISEASE_GROUP", "FOOD"])
TEXTS = [
    *(*NOTES, "clinical/findings-train.jsonl"),
    *("tumor/liver-train.jsonl", "tumor/unlabelled.jsonl", "tcm/general-unlabelled.jsonl"),
]
LISTED = ("icd10", "morphology", "grade", "tnm", "stage", "nodes", "size_mm")
OTHER_VALUES = ("basis", "date", "margin_involved", "vascular_invasion", "perineural_invasion")
VALIDATION = {
    "tumor-notes": 0.15,
    "tumor-imaging": 0.3,
    "invented-reports": 0.2,
    "inserts": 0.12,
    "clinical-passages": 0.1,
}


def wanted(line: dict) -> dict:
    """A record's tumours as gold for `hanmed evaluate`, without the keys that are arguable."""
    tumors = line["tumors"]
    want = {key: [tumor[key] for tumor in tumors if key in tumor] for key in (*LISTED, *OTHER_VALUES)}
    want["metastatic_organs"] = [organ for tumor in tumors for organ in tumor.get("metastatic_organs", [])]
    if any("biomarkers" in tumor for tumor in tumors):
        want["biomarkers"] = [list(pair) for tumor in tumors for pair in tumor.get("biomarkers", {}).items()]
    return {key: values for key, values in (want | {"status": [line["status"]]}).items() if key not in line["arguable"]}


def record(line: dict, texts: dict[str, str]) -> dict:
    entities = [
        {"start": start, "end": end, "label": label, "attributes": dict(zip(["role"], role, strict=False))}
        for start, end, label, *role in line["spans"]
    ]
    want = wanted(line) if "tumors" in line else line.get("want")
    return {"text": line.get("text") or texts[line["record"]], "entities": entities} | ({"want": want} if want else {})


def write(path: Path, records: list[dict]) -> None:
    path.write_text("".join(json.dumps(own, ensure_ascii=False) + "\n" for own in records), "utf-8")


def read(*paths: Path) -> list[Document]:
    return list(Source(paths, labels="require"))


def split(name: str, documents: list[Document], out: Path, share: float) -> None:
    """NAME.train.jsonl and NAME.dev.jsonl, as `hanmed train` would hold records out of these alone."""
    [held] = held_out(documents, folds=1, share=share)
    for part in ("train", "dev"):
        own = [document for number, document in enumerate(documents) if (number in held) == (part == "dev")]
        for document in own:
            document.id = f"{name}:{document.id}"
        Output(out / f"{name}.{part}.jsonl", []).write(own, [], of_results=False)


def in_english(documents: list[Document], task: str) -> list[Document]:
    label_of = tasks.named(task).schema.label_of
    return [
        replace(own, entities=[replace(e, label=label_of(e.label)) for e in own.entities], fields={})
        for own in documents
    ]


def notes_with_symptoms(data: Path, out: Path) -> list[Document]:
    """Our symptoms are all that a note has. cEHRNER's are only those that name a body part."""
    ours = {own.text: own.entities for own in read(out / "clinical-symptoms.jsonl")}
    known = {own.text: own.entities for own in read(data / "clinical/symptoms-train.jsonl")} | ours
    return [
        replace(
            note,
            entities=sorted([*note.entities, *known.get(note.text, [])], key=lambda entity: entity.start),
            partial=frozenset() if note.text in ours else frozenset(["SYMPTOM"]),
        )
        for note in in_english(read(*(data / name for name in NOTES)), "clinical")
    ]


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    documents = Source(data / name for name in TEXTS)
    texts = {hashlib.sha256(document.text.encode()).hexdigest()[:16]: document.text for document in documents}
    for path in sorted(LABELS.glob("*.jsonl")):
        write(out / path.name, [record(json.loads(line), texts) for line in path.read_bytes().splitlines()])
        if path.stem in VALIDATION:
            split(path.stem, read(out / path.name), out, VALIDATION[path.stem])
    split("train", read(data / "tumor/train.xlsx"), out, 0.1)
    split("new-hospital", read(data / "tumor/new-hospital.xlsx"), out, 0.33)
    split("notes", notes_with_symptoms(data, out), out, 0.1)
    inserts = in_english(read(*(data / name for name in CONTEST_INSERTS)), "tcm")
    split("contest-inserts", [replace(insert, partial=OFTEN_SKIPPED) for insert in inserts], out, 0.1)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
