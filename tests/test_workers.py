"""A big job in several processes gives what one thread gives, whatever happens to them."""

import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import count, islice

import psutil
import pytest
from conftest import until, write_jsonl

import hanmed
from hanmed import Document, HanmedError
from hanmed.core.document import MAX_RECORD_CHARACTERS
from hanmed.core.reasons import INCOMPLETE
from hanmed.extraction import sharing, workers
from hanmed.tagging.folder import BUNDLED

TEXTS = ["胃窦低分化腺癌，肝转移。HER2(2+)。", "未见异常。", "", "\ud800右肺癌可能。", "锟斤拷" * 9]
TERMS = {"force": {"BIOMARKER": ["异常"]}}
UNGUARDED = """
import itertools, hanmed
from hanmed.extraction.workers import _Worker
print("once", flush=True)
ask = _Worker.ask
_Worker.ask = lambda worker, item: print(worker._process.pid, flush=True) or ask(worker, item)
for _ in hanmed.load("tumor", threads=2).pipe(itertools.repeat("未见异常" * 200)): pass
"""


def documents():
    for number in count():
        yield Document(TEXTS[number % 5], id=str(number), meta={"n": number}, gap=None if number % 7 else INCOMPLETE)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def children():
    found = (own.as_dict(["cmdline"], ad_value=None) | {"own": own} for own in psutil.Process().children())
    return [about["own"] for about in found if workers.__name__ in " ".join(about["cmdline"] or [])]


@pytest.fixture
def answered(monkeypatch):
    """Makes any job big, and lists what the workers are asked."""
    monkeypatch.setattr(sharing, "_CHUNK", 300)
    monkeypatch.setattr(sharing, "_REPAID_AFTER", 0)
    futures, ask = [], workers._Worker.ask
    monkeypatch.setattr(workers._Worker, "ask", lambda *given: futures.append(ask(*given)) or futures[-1])
    return futures


def until_a_worker_has_answered(results, answered):
    found = []
    until(lambda: found.extend(islice(results, 35)) or (len(answered) > 2 and answered[2].done()))
    return found


def assert_as_alone(found, **options):
    alone = list(hanmed.load("tumor", threads=1, **options).pipe(islice(documents(), 35)))
    for number, document in enumerate(found):
        assert (document.id, document.meta, document.text) == (str(number), {"n": number}, TEXTS[number % 5])
        assert document.result() == alone[number % 35].result()


def test_results_are_the_same_and_a_killed_worker_loses_none(answered):
    results = hanmed.load("tumor", threads=3, terms=TERMS).pipe(documents())
    found = until_a_worker_has_answered(results, answered)
    assert answered[0].result() and len(children()) == 2
    for worker in children():
        found += islice(results, 200)
        worker.kill()
    found += islice(results, 500)
    assert_as_alone(found, terms=TERMS)
    assert found[len(found) // 5 * 5 - 5].tumors[0].biomarkers[0].result == "2+"


def test_workers_end_with_the_job_and_an_error_is_raised_here(answered):
    stop = []
    texts = (
        Document("癌" * (MAX_RECORD_CHARACTERS + 1), id="x") if stop and stop.pop() else own for own in documents()
    )
    results = hanmed.load("tumor", threads=2).pipe(texts)
    until_a_worker_has_answered(results, answered)
    stop.append(True)
    with pytest.raises(HanmedError, match="Record x has"):
        list(results)
    assert children() == []


def test_a_folder_that_has_changed_is_not_mixed_in(answered, tmp_path):
    model = hanmed.load(shutil.copytree(BUNDLED / "tumor", tmp_path / "m"), threads=2)
    manifest = json.loads((tmp_path / "m" / "model.json").read_bytes()) | {"rules": []}
    (tmp_path / "m" / "model.json").write_text(json.dumps(manifest), "utf-8")
    results = model.pipe(documents())
    found = list(islice(results, 100))
    until(lambda: found.extend(islice(results, 35)) or not children())
    assert_as_alone(found + list(islice(results, 100)))
    assert answered == []


def test_a_small_job_starts_none(tumor):
    results = tumor.pipe(islice(documents(), 300))
    assert next(results) and children() == []


def test_a_script_needs_no_main_guard_and_leaves_no_worker_when_it_is_killed(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit('a worker must not import from the folder')", "utf-8")
    (script := tmp_path / "scripts" / "job.py").parent.mkdir()
    script.write_text(UNGUARDED, "utf-8")
    with subprocess.Popen([sys.executable, script], cwd=tmp_path, stdout=subprocess.PIPE) as job:
        try:
            assert job.stdout.readline().strip() == b"once"
            worker = psutil.Process(int(job.stdout.readline()))
        finally:
            job.kill()
        assert b"once" not in job.stdout.read()
    until(lambda: not is_alive(worker))


@pytest.mark.skipif(os.name == "nt", reason="a test cannot press Ctrl-C for one process there")
def test_ctrl_c_and_resume(tmp_path, command):
    records = [{"text": f"{n}号。" + "未见异常。" * 60 + "胃癌。" * (n % 9 == 0)} for n in range(9000)]
    write_jsonl(tmp_path / "in.jsonl", records)
    arguments = ["extract", "tumor", "in.jsonl", "-o", "out.jsonl", "--threads", "2"]
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-m", "hanmed", *arguments], **options) as job:
        [worker] = until(psutil.Process(job.pid).children)
        until((tmp_path / ".out.jsonl.partial" / "results").exists)
        os.killpg(job.pid, signal.SIGINT)
        assert b"Traceback" not in job.stderr.read()
    until(lambda: not is_alive(worker))
    assert not (tmp_path / "out.jsonl").exists()
    assert "from the stopped job" in command(*arguments, "--resume").stderr
    results = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    assert [(own["text"], bool(own["tumors"])) for own in results] == [(r["text"], "癌" in r["text"]) for r in records]
