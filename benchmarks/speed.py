"""Times hanmed and BERT-base in one run, on the same cores: python benchmarks/speed.py DATA (Linux)"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from command import extract

import hanmed
from hanmed.extraction.tagger import available_cores
from hanmed.formats.reading import Source

RECORDS = {"tcm": ["tcm/unlabelled.jsonl", "tcm/train"], "tumor": ["tumor/unlabelled.jsonl", "tumor/train.xlsx"]}
DOCUMENTS = 1000
BERT_DOCUMENTS = 16
REPEATS = 3


def timed(work: Callable[[], object]) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return median(once() for _ in range(REPEATS))


def run_command(*arguments: object) -> tuple[float, float]:
    """The whole command's median seconds, and its peak megabytes."""
    runs = [extract(*arguments) for _ in range(REPEATS)]
    return median(run.seconds for run in runs), max(run.megabytes for run in runs)


def bert_rate(texts: list[str]) -> float:
    """Characters a second for the encoder alone: loaded, warm, unpadded, with no decoding."""
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    torch.set_num_threads(available_cores())
    name = "google-bert/bert-base-chinese"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    pieces = [text[at : at + 510] for text in texts for at in range(0, len(text), 510)]
    inputs = [torch.tensor([tokenizer.convert_tokens_to_ids(["[CLS]", *piece, "[SEP]"])]) for piece in pieces]
    with torch.inference_mode():
        return sum(map(len, pieces)) / timed(lambda: [model(ids) for ids in inputs])


def write_records(path: Path, texts: list[str]) -> Path:
    path.write_text("".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts), "utf-8")
    return path


def measure(name: str, texts: list[str], scratch: Path) -> list[tuple[str, float, float | None]]:
    """Each case with its characters a second and, for a command, its peak memory."""
    characters = sum(map(len, texts))
    records, workbook = write_records(scratch / "in.jsonl", texts), scratch / "in.xlsx"
    run_command(name, records, "-o", workbook)
    (folder := scratch / name).mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text, "utf-8")
    commands = {
        "Command, JSON Lines": (records, scratch / "out.jsonl"),
        "Command, Excel": (workbook, scratch / "out.xlsx"),
        "Command, a folder of text files": (folder, scratch / "out.jsonl"),
        "Command, all as one record": (write_records(scratch / "one.jsonl", ["".join(texts)]), scratch / "out.jsonl"),
    }
    rows: list[tuple[str, float, float | None]] = []
    for case, (source, output) in commands.items():
        seconds, megabytes = run_command(name, source, "-o", output)
        rows.append((case, characters / seconds, megabytes))
    model = hanmed.load(name)
    rows.append(("`model.pipe`", characters / timed(lambda: list(model.pipe(texts))), None))
    some = texts[::10]
    rows.append(("`model(text)`", sum(map(len, some)) / timed(lambda: list(map(model, some))), None))
    return rows


def main(data: Path) -> None:
    texts = {
        name: [document.text for document in islice(cycle(Source([data / p for p in paths])), DOCUMENTS)]
        for name, paths in RECORDS.items()
    }
    # Ours first: a child's peak memory counts its parent's, and torch would swell this process.
    with tempfile.TemporaryDirectory() as scratch:
        ours = {name: measure(name, own, Path(scratch)) for name, own in texts.items()}
    cold, _ = run_command("tumor", "--text", "右肺上叶癌，纵隔淋巴结转移。")

    print("| Model | Case | Characters a second | × BERT-base | Peak MB |\n|---|---|---|---|---|")
    for name, rows in ours.items():
        bert = bert_rate(texts[name][:: DOCUMENTS // BERT_DOCUMENTS])
        for case, rate, megabytes in [*rows, ("BERT-base, PyTorch float32", bert, None)]:
            print(f"| `{name}` | {case} | {rate:,.0f} | {rate / bert:.0f} | {round(megabytes or 0) or ''} |")
    print(f"\nOne short report from a cold start: {cold:.2f} s. Cores: {available_cores()}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
