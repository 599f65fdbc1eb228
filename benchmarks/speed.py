"""Times hanmed and its peers in one run, on the same cores: python benchmarks/speed.py DATA PEERS PLOT (Linux)

PEERS holds crf/ and spacy/, made by crf_peer.py and spacy_peer.py. spaCy is left out if it has not been trained.
"""

import compileall
import os
import re
import sys
import tempfile
import tomllib
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import hanmed  # isort: skip  (before ONNX Runtime, to turn its telemetry off)
import pandas as pd
import peers
import scaling
from command import extract, timed, write_records
from crf_peer import Crf
from figures import speed_plot
from load import load
from tasks import TESTS

from hanmed.core.legibility import fault_of
from hanmed.extraction.evaluation import Evaluation
from hanmed.formats import records
from hanmed.formats.reading import Source
from hanmed.gold import scoring
from hanmed.tagging.runtime import OnnxScorer
from hanmed.training.card import markdown_table
from hanmed.training.stored import StoredModel

RECORDS = 1000
Row = dict[str, str]
Points = dict[str, tuple[float, float]]  # each system's characters a second and F1


def _repeated(path: Path, count: int) -> list[str]:
    every = (document.text for document in Source([path]))
    return list(islice(cycle(text for text in every if not fault_of(text, text)), count))  # a few are garbled


def inputs(data: Path, name: str) -> dict[str, list[str]]:
    """Test records, which no speed work looked at, repeated to make up the number."""
    texts = _repeated(data / TESTS[name][0], RECORDS)
    sentences = [sentence for text in texts for sentence in re.findall("[^。]{4,60}。", text)]
    sentences = [sentence for sentence in sentences if not fault_of(sentence, sentence)]  # such as a row of numbers
    return {
        "5,000 records": texts * 5,
        "1,000 records": texts,
        "10,000 sentences": list(islice(cycle(sentences), 10 * RECORDS)),
        "10 long records": ["\n".join(texts[at : at + 100]) for at in range(0, RECORDS, 100)],
    }


def tumour_inputs(data: Path) -> dict[str, list[str]]:
    tumours, benign = (_repeated(data / "tumor" / name, 10 * RECORDS) for name in ("test.xlsx", "no-tumor.jsonl"))
    return {
        "10,000 reports, nine in ten benign": [benign[n] if n % 10 else tumours[n // 10] for n in range(10 * RECORDS)],
        "20,000 one-line diagnoses": _repeated(data / "tumor/diagnoses-test.jsonl", 20 * RECORDS),
        "2,000 pathology reports": _repeated(data / "tumor/liver-test.jsonl", 2 * RECORDS),
        "2,000 histories": _repeated(data / "tumor/notes-test.jsonl", 2 * RECORDS),
    }


def against_peers(
    name: str, texts: list[str], bert: peers.Bert, crf: Path, scratch: Path
) -> tuple[Row, dict[str, float]]:
    """The command's figures, and each system's characters a second."""
    characters = sum(map(len, texts))
    source = write_records(scratch / "in.jsonl", texts)
    run = extract(name, source, "-o", scratch / "out.jsonl", repeats=3 if characters < 500_000 else 1)
    ours, (plain, int8) = characters / run.seconds, bert.rates(texts)
    theirs = peers.crf_rate(crf, texts[: len(texts) * 500_000 // characters])
    cells = f"{ours:,.0f}", f"{ours / plain:.0f}", f"{ours / int8:.0f}", f"{ours / theirs:.2f}", f"{run.megabytes:.0f}"
    row = dict(zip(["Characters a second", "× BERT-base", "× its int8", "× CRFsuite", "Peak MB"], cells, strict=True))
    return row, {"hanmed": ours, "BERT-base": plain, "CRFsuite": theirs}


def interfaces(name: str, texts: list[str], scratch: Path) -> Row:
    """Each as a share of the JSON Lines command's throughput."""
    frame, results = pd.DataFrame({"number": range(len(texts)), "text": texts}), scratch / "out.jsonl"
    command = extract(name, write_records(scratch / "in.jsonl", texts), "-o", results, repeats=3).seconds
    frame.to_excel(scratch / "in.xlsx", index=False, engine="xlsxwriter")
    frame.to_csv(scratch / "in.csv", index=False)
    frame.to_parquet(scratch / "in.parquet")
    seconds = {
        "`model.pipe`, with loading": timed(lambda: list(hanmed.load(name).pipe(texts))),
        "pandas, with loading": timed(lambda: hanmed.frames.extract(frame, name)),
    }
    for kind in ("xlsx", "csv", "parquet"):
        seconds[f"`.{kind}` in and out"] = extract(
            name, scratch / f"in.{kind}", "-o", scratch / f"out.{kind}", repeats=3
        ).seconds
    characters = sum(map(len, texts))
    for count in (1, 10):
        measured = load(name, results, scratch, texts=count, seconds=5)
        assert not measured.wrong
        seconds[f"HTTP, 32 clients, {count} a request"] = characters / measured.rate
    return {key: f"{command / own:.0%}" for key, own in seconds.items()} | {
        "Spark": f"{command / spark_seconds(name, frame):.0%}"
    }


def spark_seconds(name: str, frame: pd.DataFrame, times: int = 4) -> float:
    """For the frame's records, within a running session that has done the job once."""
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    with SparkSession.builder.master(f"local[{peers.CORES}]").config(map=settings).getOrCreate() as spark:
        rows = spark.createDataFrame(pd.concat([frame] * times)).repartition(peers.CORES).cache()
        job = hanmed.frames.extract(rows, name).write.format("noop").mode("overwrite").save
        job()
        return timed(job, repeats=1) / times


def inside(name: str, texts: list[str], matrix: float, scratch: Path) -> Row:
    """Where one thread's time goes from file to file."""
    one, spent = hanmed.load(name, threads=1), []
    source, emissions = write_records(scratch / "in.jsonl", texts), OnnxScorer.emissions

    def job(model: hanmed.Model) -> None:
        with (scratch / "out.jsonl").open("wb") as stream:
            records.write(model.pipe(Source([source])), stream)

    def counted(scorer: OnnxScorer, windows: list, heads: list[str]) -> list:
        found = []
        spent.append((timed(lambda: found.extend(emissions(scorer, windows, heads)), 1), sum(map(len, windows))))
        return found

    with patch.object(OnnxScorer, "emissions", counted):
        whole = timed(lambda: job(one), repeats=1)
    network, characters = map(sum, zip(*spent, strict=True))
    stored = StoredModel(name)
    weights = stored.network(stored.manifest.members[0], stored.recipe).named_parameters()
    products = sum(weight.numel() for key, weight in weights if "weight_" in key or key.endswith("linear.weight"))
    return {
        "Time outside the network": f"{1 - network / whole:.0%}",
        "The network's arithmetic rate": f"{2 * products * characters / network / matrix:.0%}",
    }


def accuracy(data: Path, name: str, taggers: dict[str, Any]) -> dict[str, float]:
    ours = Evaluation(hanmed.load(name), Source([data / TESTS[name][0]], labels="require"))
    found = {key: [tagger(document.text) for document in ours.gold] for key, tagger in taggers.items()}
    scored = {
        key: scoring.score(ours.gold, own, ours.measures[0])["f1"]
        for key, own in ({"hanmed": ours.predicted} | found).items()
    }
    return scored | {"BERT-base": tomllib.loads(Path(__file__).with_name("bert.toml").read_text("utf-8"))[name]}


def with_spacy(folder: Path, texts: list[str], rates: dict[str, float], taggers: dict[str, Any]) -> None:
    import spacy
    from spacy_peer import document_of

    nlp = spacy.load(folder)
    rates["spaCy"], taggers["spaCy"] = peers.spacy_rate(nlp, texts), lambda text: document_of(nlp(text))


def of_one_model(data: Path, name: str, models: Path, bert: peers.Bert, scratch: Path) -> tuple[list[Row], Row, Points]:
    sets, crf = (
        inputs(data, name) | (tumour_inputs(data) if name == "tumor" else {}),
        models / "crf" / f"{name}.crfsuite",
    )
    measured = {kind: against_peers(name, texts, bert, crf, scratch) for kind, texts in sets.items()}
    jobs = [{"Model": f"`{name}`", "Input": kind} | row for kind, (row, _) in measured.items()]
    rates, texts, taggers = measured["5,000 records"][1], sets["1,000 records"], {"CRFsuite": Crf(crf)}
    if (folder := models / "spacy" / name / "model-best").exists():
        with_spacy(folder, texts, rates, taggers)
    points = {key: (rates[key], f1) for key, f1 in accuracy(data, name, taggers).items()}
    row = {f"{key}: characters a second, and F1": f"{rate:,.0f}, {f1:.1f}" for key, (rate, f1) in points.items()}
    row |= scaling.shares(name, sets["5,000 records"], sum(map(len, texts)) * 5 / rates["hanmed"], scratch)
    row |= interfaces(name, texts, scratch) | inside(name, texts, peers.matrix_rate(), scratch)
    record, model = "".join(texts)[:500], hanmed.load(name)
    alone = 500 / timed(lambda: model(record), repeats=21)
    row["`model(text)` on 500 characters, × BERT-base"] = f"{alone / rates['BERT-base']:.0f}"
    row["A cold start, in seconds"] = (
        f"{extract(name, '--text', '右肺上叶癌，纵隔淋巴结转移。', repeats=5).seconds:.2f}"
    )
    print(name, jobs, row, file=sys.stderr, flush=True)  # in case a later model fails
    return jobs, row, points


def main(data: Path, models: Path, plot: Path, scratch: Path) -> None:
    compileall.compile_dir(Path(hanmed.__file__).parent, quiet=1)  # as pip does
    bert = peers.Bert()
    jobs, rows, points = zip(*(of_one_model(data, name, models, bert, scratch) for name in TESTS), strict=True)
    print(markdown_table(list(jobs[0][0]), (list(job.values()) for own in jobs for job in own)), end="\n\n")
    header = ["Measure", *(f"`{name}`" for name in TESTS)]
    print(markdown_table(header, ([key, *(row[key] for row in rows)] for key in rows[0])), flush=True)
    speed_plot(dict(zip(TESTS, points, strict=True)), plot)

    texts = inputs(data, "tumor")["1,000 records"]
    seconds = extract(
        "tumor", write_records(scratch / "in.jsonl", texts), "-o", scratch / "out.jsonl", repeats=3
    ).seconds
    minute = load("tumor", scratch / "out.jsonl", scratch, texts=1, seconds=60)
    characters, gain = sum(map(len, texts)), peers.matrix_rate(peers.CORES) / peers.matrix_rate()
    print(
        f"\nA minute of HTTP: {minute.requests:,} requests, {minute.wrong} failed or unlike the command's,",
        f"{minute.rate * seconds / characters:.0%} of its throughput;",
        f"health in {1000 * median(minute.health):.0f} ms, at most {1000 * max(minute.health):.0f};",
        f"{minute.megabytes[10]:.0f} MB after ten seconds and {minute.megabytes[-1]:.0f} at the end.",
        f"Tumour records average {characters / len(texts):.0f} characters.",
        f"A large matrix product gains {gain:.2f} × from the other cores.",
        flush=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(*map(Path, sys.argv[1:4]), Path(folder))
