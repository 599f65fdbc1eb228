"""The command as a user runs it, in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from conftest import ROOT, marked, write_jsonl

REPORT = "右肺上叶癌，纵隔淋巴结转移。"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals, signals or limits")


def python(code, cwd):
    return subprocess.run([sys.executable, "-c", code], cwd=cwd, capture_output=True, encoding="utf-8")


def test_a_pipe_gets_json_lines_which_read_back_as_input_and_as_gold(command, tmp_path):
    line = command("extract", "tumor", "--text", REPORT).stdout
    document = json.loads(line)
    assert list(document) == ["id", "text", "meta", "needs_review", "fields", "entities", "status"]
    assert document["fields"] == {"PRIMARY_SITE": ["右肺上叶"], "METASTATIC_SITE": ["纵隔淋巴结"]}
    assert list(document["entities"][0]) == ["start", "end", "label", "text", "score", "attributes"]
    (tmp_path / "a.jsonl").write_text(line, "utf-8")
    assert command("extract", "tumor", "a.jsonl").stdout == line
    scores = json.loads(command("evaluate", "tumor", "a.jsonl", "--json").stdout)
    assert {name: figures["f1"] for name, figures in scores.items()} == {"value": 100, "span": 100, "distinct": 100}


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
        (["tumor", "good.jsonl", "bad.jsonl"], "bad.jsonl, line 2001: not valid JSON"),
        (["tumour", "good.jsonl"], "tumour: no such model. Give tcm, tumor"),
        ([".", "good.jsonl"], "not a model folder"),
        (["tumor"], "either files or --text"),
        (["tumor", "good.jsonl", "-o", "good.jsonl"], "also an input"),
        (["tumor", "good.jsonl", "-o", "out.doc"], "Name a .xlsx or .jsonl"),
        (["tumor", "good.jsonl", "-o", "empty.txt/out.jsonl"], "empty.txt"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(command, tmp_path, arguments, cause):
    good = write_jsonl(tmp_path / "good.jsonl", [{"text": REPORT}] * 2000)
    (tmp_path / "bad.jsonl").write_bytes(good.read_bytes() + '{"text": "右肺'.encode())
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
    assert (result.returncode, result.stderr) == (1, f"{output}: File too large.\n")
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


@posix_only
def test_being_stopped_leaves_no_output(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"text": REPORT}] * 300_000)
    arguments = [sys.executable, "-m", "hanmed", "extract", "tumor", "a.jsonl", "-o", "out.jsonl"]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while not list(tmp_path.glob(".hanmed-*/*")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.stderr.read() == b""
    assert process.returncode != 0 and [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_extraction_imports_no_training_library_opens_no_socket_and_turns_telemetry_off(tmp_path):
    code = f"""
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
def watch(event, arguments):
    assert not event.startswith("socket."), event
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
