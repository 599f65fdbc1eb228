import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from conftest import ROOT, until

import hanmed
from hanmed import HanmedError
from hanmed.tagging.folder import BUNDLED

TEXTS = ["😀右肺上叶癌，纵隔淋巴结转移。", None, "", "左额叶占位。"]


@pytest.mark.parametrize("dtype", [object, "string", "string[pyarrow]", "category"])
def test_pandas_keeps_nulls_the_index_and_the_users_frame(tumor, dtype):
    index = pd.MultiIndex.from_tuples([("a", 7), ("a", 7), ("b", 1), ("a", 0)])
    frame = pd.DataFrame({"住院号": ["001"] * 4, "report": pd.Series(TEXTS, dtype=dtype)}).set_axis(index)
    before = frame.copy()
    found = hanmed.frames.extract(frame, "tumor", column="report")
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(found.drop(columns=["entities", "needs_review"]), before)
    assert found["entities"].tolist() == [text and tumor(text).to_dict()["entities"] for text in TEXTS[:2]] + [
        [],
        tumor(TEXTS[3]).to_dict()["entities"],
    ]
    assert found["needs_review"].tolist()[1:] == [pd.NA, True, True]


def test_pandas_other_results_a_prefix_and_no_rows(tumor):
    frame = pd.DataFrame({"text": ["直肠癌术后。"], "status": ["ours"]})
    found = hanmed.frames.extract(frame, tumor, results=["fields", "status"], prefix="h_")
    assert found.iloc[0].tolist() == ["直肠癌术后。", "ours", {"PRIMARY_SITE": ["直肠"]}, "treated"]
    assert list(hanmed.frames.extract(frame[:0], tumor).columns) == ["text", "status", "entities", "needs_review"]
    assert hanmed.frames.extract(pd.DataFrame({"text": [float("nan")]}), tumor)["entities"].tolist() == [None]


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"a": ["x"]}, {}, "no column text among a"),
        ({"text": ["x", 5]}, {}, "holds int at position 1"),
        ({"text": ["x"], "Entities": [1]}, {}, "already has a column entities"),
        ({"text": ["x"]}, {"results": "entities"}, "results must be a list"),
    ],
)
def test_a_frame_that_cannot_be_extended(tumor, columns, options, cause):
    with pytest.raises(HanmedError, match=cause):
        hanmed.frames.extract(pd.DataFrame(columns), tumor, **options)


def test_only_frames_are_taken(tumor):
    with pytest.raises(TypeError, match="not list"):
        hanmed.frames.extract(["x"], tumor)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """A master, two workers and an executor process on each, all on loopback."""
    if not shutil.which("java"):
        pytest.skip("needs Java")
    import pyspark
    from pyspark.sql import SparkSession

    # Workers keep their files under SPARK_HOME, so it is a folder of links.
    home = tmp_path_factory.mktemp("spark")
    for entry in Path(pyspark.__file__).parent.iterdir():
        (home / entry.name).symlink_to(entry)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(home))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        builder = SparkSession.builder.master("local-cluster[2,1,1024]")
        settings = {"spark.ui.enabled": "false", "spark.sql.execution.arrow.maxRecordsPerBatch": "50"}
        with builder.config(map=settings).getOrCreate() as session:
            yield session


def test_spark_loses_and_doubles_no_row_when_an_executor_is_killed(spark, tmp_path):
    from concurrent.futures import ThreadPoolExecutor

    folder = shutil.copytree(BUNDLED / "tumor", tmp_path / "我们的")
    model = hanmed.load(folder, terms={"rename": {"右肺上叶": "RUL"}})
    rows = [(number, TEXTS[number % 4]) for number in range(1200)]
    frame = spark.createDataFrame(rows, "n long, `a.report` string").repartition(6)
    found = hanmed.frames.extract(frame, model, column="a.report", results=["entities", "fields", "needs_review"])
    found = found.withColumnRenamed("a.report", "report")
    shutil.rmtree(folder)  # the executors have only what was shipped
    signals = str(tmp_path)

    def stalling(batches):
        """Holds each task after it has passed results on, until the kill."""
        for batch in batches:
            yield batch
            Path(signals, f"worker-{os.getpid()}").touch()
            while not Path(signals, "killed").exists():
                time.sleep(0.05)

    with ThreadPoolExecutor(1) as driver:
        job = driver.submit(found.mapInArrow(stalling, found.schema).collect)
        try:
            until(lambda: job.done() or len(list(tmp_path.glob("worker-*"))) == 2, 240)
            assert not job.done(), job.exception()
            workers = [psutil.Process(int(path.name.split("-")[1])) for path in tmp_path.glob("worker-*")]
            executors = {next(p for p in worker.parents() if p.name() == "java") for worker in workers}
            assert len(executors) == 2 and executors <= set(psutil.Process().children(recursive=True))
            executors.pop().kill()
        finally:
            (tmp_path / "killed").touch()
        collected = sorted(job.result(), key=lambda row: row.n)

    assert [tuple(row[:2]) for row in collected] == rows
    expected = [text if text is None else model(text) for text in TEXTS]
    assert expected[0].fields["PRIMARY_SITE"] == ["RUL"]
    for row in collected:
        if (document := expected[row.n % 4]) is None:
            assert row[2:] == (None, None, None)
            continue
        entities = [entity.asDict(recursive=True) for entity in row.entities]
        for entity, own in zip(entities, document.entities, strict=True):
            assert entity == own.to_dict() | {"attributes": dict.fromkeys(entity["attributes"]) | own.attributes}
        assert (row.fields, row.needs_review) == (document.fields, document.needs_review)


def test_spark_refuses_a_column_that_is_not_text(spark):
    with pytest.raises(HanmedError, match="is bigint"):
        hanmed.frames.extract(spark.range(1), "tumor", column="id")


@pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
def test_the_example_job_runs_under_spark_submit(tmp_path):
    pd.DataFrame({"report": TEXTS}).to_parquet(tmp_path / "in.parquet")
    submit = [
        Path(sys.executable).with_name("spark-submit"),
        "--master",
        "local[1]",
        "--conf",
        "spark.ui.enabled=false",
    ]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    environment["PATH"] = f"{submit[0].parent}{os.pathsep}{environment['PATH']}"
    job = [ROOT / "examples/spark_job.py", "tumor", "in.parquet", "out", "report"]
    subprocess.run([*submit, *job], cwd=tmp_path, env=environment, check=True)
    assert [len(found) for found in pd.read_parquet(tmp_path / "out")["entities"].dropna()][:2] == [2, 0]
