import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import httpx
import pytest
from hypothesis import settings

import hanmed
from hanmed.formats.reading import Source

os.environ["HF_HUB_OFFLINE"] = "1"
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def tumor():
    return hanmed.load("tumor")


@pytest.fixture(scope="session")
def tcm():
    return hanmed.load("tcm")


def decoded(printed):
    """JSON Lines are always UTF-8, and messages on a Chinese Windows are GBK."""
    try:
        return printed.decode().replace("\r\n", "\n")
    except UnicodeDecodeError:
        return printed.decode("gbk").replace("\r\n", "\n")


@pytest.fixture
def command(tmp_path):
    """Runs the real command in a fresh process, in the test's own folder."""

    def run(*arguments, env=None, input="", **options):
        result = subprocess.run(
            [sys.executable, "-m", "hanmed", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            input=input.encode(),
            **options,
        )
        result.stdout, result.stderr = decoded(result.stdout), decoded(result.stderr)
        return result

    return run


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, which imports torch only once. Returns what it printed."""
    from hanmed.cli import app

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        app([str(argument) for argument in arguments], standalone_mode=False)
        return capsys.readouterr()

    yield run
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)  # training sets it for the whole thread


class Server:
    """`hanmed serve` in a process of its own, on a free port of loopback."""

    def __init__(self, folder, *arguments, port=0):
        self.log = folder / "server.log"
        command = [sys.executable, "-m", "hanmed", "serve", "--port", port, "--folder", folder / "kept", *arguments]
        with self.log.open("wb") as stream:
            self.process = subprocess.Popen(list(map(str, command)), stderr=stream)
        until(lambda: self.process.poll() is not None or b"Ctrl-C" in self.log.read_bytes())
        assert self.process.poll() is None, decoded(self.log.read_bytes())
        self.address = decoded(self.log.read_bytes()).split()[1]
        self.client = httpx.Client(base_url=self.address, timeout=60, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.kill()
        self.process.wait()


class Reading:
    """All that a file or folder gives, with its place taken out of the messages."""

    def __init__(self, path, **options):
        errors, notes = [], []
        self.documents = list(Source([path], on_error=errors.append, on_note=notes.append, **options))
        self.texts = [document.text for document in self.documents]
        self.errors, self.notes = (
            [str(m).removeprefix(f"{path.parent}{os.sep}") for m in own] for own in (errors, notes)
        )


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    return path


def marked(parts):
    """A gold record from strings and (text, label) pairs."""
    text, entities = "", []
    for part in parts:
        if isinstance(part, tuple):
            entities.append({"start": len(text), "end": len(text) + len(part[0]), "label": part[1]})
        text += part[0] if isinstance(part, tuple) else part
    return {"text": text, "entities": entities}


def inserts(count, labels=("DRUG_INGREDIENT", "SYMPTOM")):
    random = Random(count)
    herbs, symptoms = ["当归", "川芎", "黄芪", "益母草", "艾"], ["头痛", "腰酸", "失眠多梦", "乏力"]
    return [
        marked([f"{n}号含", (random.choice(herbs), labels[0]), "。用于", (random.choice(symptoms), labels[1]), "。"])
        for n in range(count)
    ]


def reports(count):
    random = Random(count)
    records = []
    for n in range(count):
        site, spread = random.choice(["左肺", "胃窦", "直肠"]), random.choice(["肝", "脑"])
        fields = {"PRIMARY_SITE": [site], "PRIMARY_SIZE": [f"{n + 1}CM×2CM"], "METASTATIC_SITE": [spread]}
        records.append({"text": f"{site}见肿块，约{n + 1}*2cm。{site}癌，{spread}转移。", "fields": fields})
    return records


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A random BERT, saved as older checkpoints are: pytorch_model.bin and a bare vocab.txt."""
    import torch
    from transformers import BertConfig, BertModel

    folder = tmp_path_factory.mktemp("encoder")
    characters = sorted({c for record in inserts(30) + reports(30) for c in record["text"]} | set(",."))
    tokens = ["[PAD]", "[unused1]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    (folder / "vocab.txt").write_text("\n".join(tokens), "utf-8")
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=64,
    )
    config.save_pretrained(folder)
    torch.manual_seed(0)
    torch.save(BertModel(config).state_dict(), folder / "pytorch_model.bin")
    return folder
