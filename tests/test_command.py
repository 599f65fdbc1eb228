"""The command as a user runs it, in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from conftest import ROOT, marked, write_jsonl

from hanmed import Document, __version__
from hanmed.extraction import journal

REPORT = "右肺上叶癌，纵隔淋巴结转移。"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals, signals or limits")


def python(code, cwd):
    return subprocess.run([sys.executable, "-c", code], cwd=cwd, capture_output=True, encoding="utf-8")


def test_a_pipe_gets_json_lines_which_read_back_as_input_and_as_gold(command, tmp_path):
    line = command("extract", "tumor", "--text", REPORT).stdout
    document = json.loads(line)
    assert list(document) == [
        "id",
        "text",
        "meta",
        "needs_review",
        "fields",
        "entities",
        "review_reasons",
        "status",
        "tumors",
        "ruled_out",
    ]
    assert document["fields"] == {"PRIMARY_SITE": ["右肺上叶"], "METASTATIC_SITE": ["纵隔淋巴结"]}
    assert list(document["entities"][0]) == ["start", "end", "label", "text", "score", "attributes"]
    (tmp_path / "a.jsonl").write_text(line, "utf-8")
    assert command("extract", "tumor", "a.jsonl").stdout == line
    scores = json.loads(command("evaluate", "tumor", "a.jsonl", "--json").stdout)
    assert {name: figures["f1"] for name, figures in scores.items()} == {"value": 100, "span": 100, "distinct": 100}


def test_the_version(command):
    assert command("--version").stdout == f"hanmed {__version__}\n"


def test_evaluate_prints_each_label_and_reads_chinese_label_names(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [marked([("活血化瘀", "中药功效"), "。", ("密封", "食物")])])
    rows = [line.replace("│", " ").split() for line in cli("evaluate", "tcm", "a.jsonl").out.splitlines()]
    assert ["DRUG_EFFICACY", "100.00", "100.00", "100.00", "1", "1"] in rows
    assert ["All", "100.00", "50.00", "66.67", "2", "1"] in rows


@pytest.mark.parametrize(
    "env", [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "gbk"}]
)
def test_the_locale_changes_nothing(command, tmp_path, env):
    (tmp_path / "a.txt").write_text("💊" + REPORT, "utf-8")
    assert command("extract", "tumor", "a.txt", env=env).stdout == command("extract", "tumor", "a.txt").stdout != ""


@posix_only
@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_terminal_gets_highlights_and_no_control_from_the_record(encoding):
    ours, theirs = os.openpty()
    arguments = [sys.executable, "-m", "hanmed", "extract", "tumor", "--text", f"\x1b[2J[red]💊。{REPORT}"]
    env = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    subprocess.run(arguments, stdout=theirs, check=True, env=env | {"PYTHONIOENCODING": encoding, "TERM": "xterm"})
    shown = os.read(ours, 1 << 16).decode(encoding)
    assert "m右肺上叶\x1b[0m癌" in shown and "METASTATIC_SITE" in shown
    assert "\x1b[2J" not in shown and "[red]" in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tumor", "absent.txt"], "absent.txt: no such file"),
        (["tumor", "empty.txt"], "empty.txt: the file is empty"),
        (["tumor", "bad.jsonl"], "bad.jsonl, line 1: not valid JSON"),
        (["tumour", "good.jsonl"], "tumour: no such model. Give clinical, tcm, tumor"),
        ([".", "good.jsonl"], "not a model folder"),
        (["tumor", "good.jsonl", "--patient-column", "住院号"], "no column 住院号"),
        (["tumor", "good.jsonl", "--to", "brat"], "already exists"),
        (["tumor"], "either files or --text"),
        (["tumor", "good.jsonl", "-o", "good.jsonl"], "also an input"),
        (["tumor", "good.jsonl", "-o", "out.doc"], "Name one of .xlsx"),
        (["tumor", "good.jsonl", "-o", "empty.txt/out.jsonl"], "empty.txt"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(command, tmp_path, arguments, cause):
    write_jsonl(tmp_path / "good.jsonl", [{"text": REPORT}] * 3)
    (tmp_path / "bad.jsonl").write_bytes('{"text": "右肺'.encode())
    (tmp_path / "empty.txt").touch()
    (tmp_path / "out.xlsx").write_text("earlier results", "utf-8")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = command("extract", "-o", "out.xlsx", *arguments)
    assert result.returncode == 1 and cause in result.stderr
    assert result.stderr.count("\n") == 1 and "右肺" not in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@posix_only
@pytest.mark.parametrize("output", ["out.jsonl", "out.xlsx"])
def test_a_full_disk_leaves_no_output(command, tmp_path, output):
    import resource

    write_jsonl(tmp_path / "a.jsonl", [{"text": REPORT}] * 500)
    limit = resource.RLIMIT_FSIZE, (20_000, 20_000)
    result = command("extract", "tumor", "a.jsonl", "-o", output, preexec_fn=lambda: resource.setrlimit(*limit))
    assert result.returncode == 1 and result.stderr.endswith(f"{output}: File too large.\n")
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".partial"] == ["a.jsonl"]


def test_the_rest_of_a_batch_is_done_and_the_failures_are_listed(command, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.xlsx").write_bytes(b"PK cut short")
    (tmp_path / "in/b.jsonl").write_text(f'{{"text": "{REPORT}"}}\n{{"text": "右肺\n{{"text": ""}}\n', "utf-8")
    (tmp_path / "in/c.txt").write_text(REPORT, "utf-8")
    result = command("extract", "tumor", "in", "-o", "out.jsonl")
    assert result.returncode == 1 and "右肺" not in result.stderr
    assert [line.split(":")[0][:20] for line in result.stderr.replace(os.sep, "/").splitlines()] == [
        "in/a.xlsx",
        "in/b.jsonl, line 2",
        "Wrote out.jsonl",
        "1 records are unread",
        "2 files or records c",
    ]
    lines = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["b:1", "b:3", "c"]


def test_standard_input_is_one_text_or_json_lines(command):
    assert json.loads(command("extract", "tumor", "-", input=REPORT).stdout)["fields"]["PRIMARY_SITE"] == ["右肺上叶"]
    assert command("extract", "tumor", "-", input='{"text": ""}\n' * 3).stdout.count("\n") == 3


@posix_only
@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_a_killed_job_resumes_to_the_same_records(command, tmp_path, output):
    rows = "".join(f"{n:05},{n}号。{REPORT[: 6 + n % 9]}\n" for n in range(4000))
    (tmp_path / "a.csv").write_text(f"住院号,text\n{rows}", "utf-8")
    arguments = ["extract", "tumor", "a.csv", "--threads", "1", "--patient-column", "住院号", "-o"]
    command(*arguments, f"whole-{output}")
    saved = tmp_path / f".{output}.partial" / "results"
    # Saving more often than once a second lets a short job be stopped in its middle.
    eager = "import hanmed.extraction.journal as j; j._SECONDS_BETWEEN_SAVES = 0; "
    # A background job inherits Ctrl-C as ignored.
    eager += "import signal as s; s.signal(s.SIGINT, s.default_int_handler); import hanmed.__main__"
    for stop, size in (
        (signal.SIGKILL, 1),
        (signal.SIGTERM, 100_000),
        (signal.SIGINT, 200_000),
        (signal.SIGKILL, 300_000),
    ):
        with subprocess.Popen([sys.executable, "-c", eager, *arguments, output, "--resume"], cwd=tmp_path) as process:
            while process.poll() is None and not (saved.exists() and saved.stat().st_size >= size):
                time.sleep(0.001)
            process.send_signal(stop)
        assert process.returncode != 0 and not (tmp_path / output).exists()
    saved.write_bytes(saved.read_bytes()[:-7])  # as if it died in the middle of a line
    assert "from the stopped job" in command(*arguments, output, "--resume").stderr
    for name in (output, "out.patients.csv"):
        assert (tmp_path / name).read_bytes() == (tmp_path / f"whole-{name}").read_bytes()
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(("job", "texts", "reused"), [("a", "甲乙丙", 3), ("a", "甲丁丙", 1), ("b", "甲乙丙", 0)])
def test_saved_results_are_never_used_for_another_text_or_model(tmp_path, monkeypatch, job, texts, reused):
    monkeypatch.setattr(journal, "_SECONDS_BETWEEN_SAVES", -1)
    with pytest.raises(KeyboardInterrupt), journal.Journal(tmp_path / "out", "a", resume=False) as first:
        list(first.results(map(Document, "甲乙丙"), iter))
        raise KeyboardInterrupt
    with journal.Journal(tmp_path / "out", job, resume=True) as second:
        assert "".join(document.text for document in second.results(map(Document, texts), iter)) == texts
    assert second.resumed == reused


def test_extraction_imports_no_training_library_opens_no_socket_and_turns_telemetry_off(tmp_path):
    code = f"""
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
def watch(event, arguments):
    assert not event.startswith("socket.") or event == "socket.gethostname", event
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.addaudithook(watch)
from hanmed.cli import app
app(["extract", "tumor", {str(ROOT / "examples/reports.jsonl")!r}, "-o", "out.xlsx"], standalone_mode=False)
print(sorted({{"torch", "transformers", "onnx", "hanmed.training"}} & set(sys.modules)))
"""
    assert python(code, tmp_path).stdout == "[]\n"


def test_a_missing_extra_gives_the_install_command(tmp_path):
    code = "import sys; sys.modules['torch'] = None; sys.argv[1:] = 'train tcm a -o b'.split(); import hanmed.__main__"
    assert python(code, tmp_path).stderr.endswith('needs torch. In the hanmed checkout, run: pip install ".[train]"\n')
