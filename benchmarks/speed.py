"""Times hanmed and its peers in one run, on the same cores: python benchmarks/speed.py DATA SPACY PLOT (Linux)

SPACY holds a folder for each task, made by spacy_peer.py.
"""

import compileall
import os
import re
import sys
import tempfile
import tomllib
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

import hanmed  # isort: skip  (before ONNX Runtime, to turn its telemetry off)
import pandas as pd
import peers
import spacy
import training
from command import extract, python, timed, write_records
from figures import speed_plot
from load import load
from spacy_peer import document_of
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


def inputs(data: Path, name: str) -> dict[str, list[str]]:
    """Test records, which no speed work looked at, repeated to make up the number."""
    every = (document.text for document in Source([data / path for path in TESTS[name]]))
    texts = list(islice(cycle(text for text in every if not fault_of(text, text)), RECORDS))  # a few are garbled
    sentences = [sentence for text in texts for sentence in re.findall("[^。]{4,60}。", text)]
    long = ["\n".join(texts[at : at + 100]) for at in range(0, RECORDS, 100)]
    return {"records": texts, "sentences": list(islice(cycle(sentences), 10 * RECORDS)), "long records": long}


def against_peers(
    name: str, sets: dict[str, list[str]], bert: peers.Bert, nlp: spacy.Language, scratch: Path
) -> tuple[Row, dict[str, float]]:
    row, plotted = {}, {}
    for kind, texts in sets.items():
        run = extract(name, write_records(scratch / "in.jsonl", texts), "-o", scratch / "out.jsonl", repeats=3)
        ours = sum(map(len, texts)) / run.seconds
        (plain, int8), theirs = bert.rates(texts), peers.spacy_rate(nlp, texts[:: 2 if kind != "records" else 1])
        plotted = plotted or {"hanmed": ours, "BERT-base": plain, "BERT-base int8": int8, "spaCy": theirs}
        row[f"{len(texts):,} {kind}: characters a second (peak MB)"] = f"{ours:,.0f} ({run.megabytes:.0f})"
        row[f"… × BERT-base, × its int8, × spaCy<!--{kind}-->"] = (
            f"{ours / plain:.0f}, {ours / int8:.0f}, {ours / theirs:.1f}"
        )
    record = ["".join(sets["records"])[:500]]
    model = hanmed.load(name)
    alone = 500 / timed(lambda: model(record[0]), repeats=21)
    row["`model(text)` on 500 characters, × BERT-base"] = f"{alone / max(bert.rates(record)[0] for _ in range(3)):.0f}"
    return row, plotted


def interfaces(name: str, texts: list[str], scratch: Path) -> Row:
    """Each as a share of the JSON Lines command's throughput."""
    frame, results = pd.DataFrame({"number": range(len(texts)), "text": texts}), scratch / "out.jsonl"
    command = extract(name, write_records(scratch / "in.jsonl", texts), "-o", results, repeats=5).seconds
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
    """Where one thread's time goes from file to file, and what a second thread adds."""
    one, every, spent = hanmed.load(name, threads=1), hanmed.load(name), []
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
        "Two cores against one": f"{timed(lambda: job(one)) / timed(lambda: job(every)):.2f}",
    }


def accuracy(data: Path, name: str, nlp: spacy.Language) -> dict[str, float]:
    ours = Evaluation(hanmed.load(name), Source([data / TESTS[name][0]], labels="require"))
    theirs = [document_of(parsed) for parsed in nlp.pipe(document.text for document in ours.gold)]
    bert = tomllib.loads(Path(__file__).with_name("bert.toml").read_text("utf-8"))[name]
    f1 = {"hanmed": ours.predicted, "spaCy": theirs}
    return {key: scoring.score(ours.gold, own, ours.measures[0])["f1"] for key, own in f1.items()} | {"BERT-base": bert}


def main(data: Path, spacy_models: Path, plot: Path, scratch: Path) -> None:
    compileall.compile_dir(Path(hanmed.__file__).parent, quiet=1)  # as pip does
    bert, matrix = peers.Bert(), peers.matrix_rate()
    table, points = defaultdict(list), {}
    for name in TESTS:
        sets, nlp = inputs(data, name), spacy.load(spacy_models / name / "model-best")
        row, rates = against_peers(name, sets, bert, nlp, scratch)
        f1 = accuracy(data, name, nlp)
        points[name] = {key: (rates[key], own) for key, own in f1.items()}
        row["BERT-base, its int8, spaCy: characters a second"] = ", ".join(
            f"{rate:.0f}" for rate in list(rates.values())[1:]
        )
        row["F1, and spaCy's"] = f"{f1['hanmed']:.1f}, {f1['spaCy']:.1f}"
        row |= interfaces(name, sets["records"], scratch) | inside(name, sets["records"], matrix, scratch)
        cold = extract(name, "--text", "右肺上叶癌，纵隔淋巴结转移。", repeats=9).seconds
        row["A cold start, × importing its libraries"] = (
            f"{cold / python('-c', 'import numpy, onnxruntime', repeats=9).seconds:.1f} ({cold:.2f} s)"
        )
        for key, cell in row.items():
            table[key].append(cell)
    print(
        markdown_table(
            ["Measure", *(f"`{name}`" for name in TESTS)],
            ([key.partition("<!--")[0], *cells] for key, cells in table.items()),
        ),
        flush=True,
    )
    speed_plot(points, plot)

    texts = inputs(data, "tumor")["records"]
    seconds = extract(
        "tumor", write_records(scratch / "in.jsonl", texts), "-o", scratch / "out.jsonl", repeats=3
    ).seconds
    minute = load("tumor", scratch / "out.jsonl", scratch, texts=1, seconds=60)
    characters = sum(map(len, texts))
    print(
        f"\nA minute of HTTP: {minute.requests:,} requests, {minute.wrong} failed or unlike the command's,",
        f"{minute.rate * seconds / characters:.0%} of its throughput;",
        f"health in {1000 * median(minute.health):.0f} ms, at most {1000 * max(minute.health):.0f};",
        f"{minute.megabytes[10]:.0f} MB after ten seconds and {minute.megabytes[-1]:.0f} at the end.",
        f"Tumour records average {characters / len(texts):.0f} characters.",
        f"A large matrix product gains {peers.matrix_rate(peers.CORES) / matrix:.2f} × from the other cores.",
        flush=True,
    )
    for case, (recipe, count) in training.CASES.items():
        print(f"Training {case}: {training.ratio(data, recipe, count, scratch):.1f} × the plain network.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(*map(Path, sys.argv[1:4]), Path(folder))
