"""An output is never lost, leaked or written by two jobs."""

import errno
import os
import stat
from pathlib import Path

import pytest
from conftest import write_jsonl

from hanmed import HanmedError
from hanmed.atomic import claimed, staged

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
windows_only = pytest.mark.skipif(os.name != "nt", reason="only Windows locks an open file")


@pytest.fixture
def reports(tmp_path):
    (tmp_path / "in").mkdir()
    return write_jsonl(tmp_path / "in/a.jsonl", [{"text": "胃窦癌。", "住院号": "1"}])


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@posix_only
@pytest.mark.parametrize(
    ("folder", "file", "expected"),
    [(0o755, 0o644, 0o644), (0o755, 0o600, 0o600), (0o755, 0o440, 0o640), (0o700, 0o644, 0o600)],
)
def test_an_output_is_no_more_readable_than_its_input(command, tmp_path, reports, folder, file, expected):
    reports.chmod(file)
    reports.parent.chmod(folder)
    command("extract", "tumor", reports, "--patient-column", "住院号", "-o", "out.csv", umask=0o022)
    assert mode(tmp_path / "out.csv") == mode(tmp_path / "out.patients.csv") == expected


@posix_only
def test_nor_is_a_folder_of_outputs(cli, reports):
    reports.chmod(0o600)
    cli("extract", "tumor", reports, "-o", "out", "--to", "brat")
    assert (mode("out"), mode("out/1.txt")) == (0o700, 0o600)


def test_a_read_only_file_is_not_replaced(cli, tmp_path, reports):
    (tmp_path / "out.jsonl").write_text("signed off", "utf-8")
    (tmp_path / "out.jsonl").chmod(0o444)
    with pytest.raises(HanmedError, match="read-only"):
        cli("extract", "tumor", reports, "-o", "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text("utf-8") == "signed off"


@windows_only
def test_an_output_that_another_program_holds_open_is_named_before_the_work(command, tmp_path, reports):
    (tmp_path / "结果.xlsx").write_bytes(b"earlier")
    with (tmp_path / "结果.xlsx").open("rb"):
        result = command("extract", "tumor", reports, "-o", "结果.xlsx", env={"PYTHONIOENCODING": "utf-8"})
    assert (result.returncode, (tmp_path / "结果.xlsx").read_bytes()) == (1, b"earlier")
    assert result.stderr.startswith("结果.xlsx: open in another program")


def test_a_second_job_on_one_output_is_refused_and_spares_the_firsts_work(command, tmp_path, reports):
    (tmp_path / ".out.jsonl.partial").mkdir()
    (tmp_path / ".out.jsonl.partial/results").write_text("the first job's", "utf-8")
    with claimed(tmp_path / "out.jsonl"):
        for job in (["extract", "tumor"], ["convert"]):
            result = command(*job, reports, "-o", "out.jsonl")
            assert result.returncode == 1 and "another job is writing it" in result.stderr
        assert (tmp_path / ".out.jsonl.partial/results").exists()
    assert command("extract", "tumor", reports, "-o", "out.jsonl").returncode == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out.jsonl"]


@pytest.mark.parametrize("failing", [{1}, {2}, {2, 3}], ids=["moving out", "moving in", "and moving back"])
def test_a_failed_rename_keeps_the_old_folder(tmp_path, monkeypatch, failing):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights").write_text("old", "utf-8")
    calls, rename = [], Path.rename

    def unreliable(path, target):
        calls.append(path)
        if len(calls) in failing:
            raise OSError(errno.EIO, "Input/output error", str(path))
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", unreliable)
    with pytest.raises(OSError, match="Input/output"), staged(tmp_path / "model") as draft:
        draft.mkdir()
    [kept] = tmp_path.iterdir()
    assert (kept / "weights").read_text("utf-8") == "old" and (kept.name == "model") == (3 not in failing)
