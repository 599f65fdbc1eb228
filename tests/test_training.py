import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from conftest import inserts, marked, reports, write_jsonl
from safetensors.torch import load_file

import hanmed
from hanmed import Document, HanmedError
from hanmed.core.task import PLAIN
from hanmed.gold.splits import held_out
from hanmed.tagging.folder import Manifest
from hanmed.tagging.runtime import OnnxScorer
from hanmed.training import export, fitting
from hanmed.training.encoders import CharacterEncoder, TransformerEncoder
from hanmed.training.network import Network
from hanmed.training.pretrained import Pretrained
from hanmed.training.recipe import RECIPES, load_recipe
from hanmed.training.vocabulary import build_vocabulary


def settings(**values):
    small = {"encoder.name": "", "encoder.size": 16, "lstm.sizes": [16], "epochs": 2}
    values = small | {key.replace("__", "."): value for key, value in values.items()}
    return [part for key, value in values.items() for part in ("--set", f"{key}={json.dumps(value)}")]


def stored(folder, name):
    return json.loads(Path(folder, name).read_bytes())


@pytest.fixture
def data(tmp_path):
    return write_jsonl(tmp_path / "data.jsonl", inserts(30))


@pytest.mark.parametrize("recipe", sorted(path.stem for path in RECIPES.glob("*.toml")))
def test_every_recipe_trains_saves_loads_and_extracts(cli, tmp_path, tiny_encoder, recipe):
    records = reports(10) if recipe.startswith("tumor") else inserts(10)
    write_jsonl(tmp_path / "data.jsonl", records)
    cli("train", recipe, "data.jsonl", "-o", "model", "--encoder", tiny_encoder, "--set", "epochs=1")
    text = records[0]["text"] * 9
    model = hanmed.load("model")
    assert model.task.name == (None if recipe in ("fast", "teacher") or "clinical" in recipe else recipe.split("-")[0])
    assert len(model.manifest.members) == (15 if recipe.startswith("tumor-paper") else 1)
    assert all(text[e.start : e.end] == e.text for e in model(text).entities)
    files = [path for path in Path("model").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".md", ".onnx", ".safetensors", ".svg"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.jsonl", "model"]


def test_learns_a_users_own_labels_and_words_from_fixed_splits(cli, tmp_path):
    for name, count in {"train": 120, "dev": 60, "test": 20}.items():
        write_jsonl(tmp_path / f"{name}.jsonl", inserts(count, ("草药", "症状")))
    values = settings(epochs=10, learning_rate=0.03, dropout=0, segmentation__entity_weight=0.5, adversarial=0.5)
    printed = cli("train", "tumor", "train.jsonl", "--dev", "dev.jsonl", "--test", "test.jsonl", "-o", "m", *values)
    model = hanmed.load("m")
    assert (model.task.name, model.labels, model.manifest.rules) == (None, ["症状", "草药"], [])
    assert "none of that task's rules" in printed.err
    document = model("7号含当归。 用于头痛。", words=True)
    assert model("7号含当归。用于头痛。").fields == {"草药": ["当归"], "症状": ["头痛"]}
    words = [document.text[start:end] for start, end in document.words]
    assert {"当归", "用于", "头痛"} <= set(words) and "".join(words) == document.text.replace(" ", "")
    scores = stored("m", "scores.json")
    assert scores["records"] == {"labelled": 120, "pseudo_labelled": 0, "validation": 60, "test": 20}
    assert scores["test"] == json.loads(cli("evaluate", "m", "test.jsonl", "--json").out)
    assert scores["test"]["span"]["f1"] > 95
    assert set(model.manifest.calibration) == {"症状", "草药"}


def test_chinese_label_names_become_the_tasks(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", inserts(10, ("药物成分", "症状")) + inserts(5))
    cli("train", "tcm", "a.jsonl", "-o", "m", *settings(epochs=1))
    assert hanmed.load("m").labels == ["DRUG_INGREDIENT", "SYMPTOM"]


def test_gold_words_and_pseudo_labels_join_the_training_data(cli, data, tmp_path):
    (tmp_path / "words.txt").write_text("头\tB\n痛\tE\n了\tS\n\n" * 5, "utf-8")
    write_jsonl(tmp_path / "more.jsonl", [{"text": "含当归。"}, {"text": "用于头痛。"}, inserts(30)[0]])
    values = settings(segmentation__entity_weight=0.5, segmentation__corpus="words.txt", epochs=8, learning_rate=0.03)
    cli("train", "tcm", data, "--unlabelled", "more.jsonl", "-o", "m", *values)
    assert stored("m", "scores.json")["records"]["pseudo_labelled"] == 2
    assert json.loads(cli("evaluate", "m", "words.txt", "--json").out)["words"]["f1"] == 100


@pytest.mark.parametrize(("stop_at", "folds"), [(2, 1), (6, 1), (6, 2)])
def test_an_interrupted_run_resumes_to_the_same_model(cli, data, monkeypatch, stop_at, folds):
    arguments = ["train", "tcm", data, *settings(folds=folds)]
    cli(*arguments, "-o", "whole")
    step, steps = fitting.Fitting._step, []

    def interrupted(*args):
        steps.append(None)
        if len(steps) == stop_at:
            raise SystemExit
        step(*args)

    monkeypatch.setattr(fitting, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr(fitting.Fitting, "_step", interrupted)
    with pytest.raises(SystemExit):
        cli(*arguments, "-o", "resumed")
    assert not Path("resumed").exists()
    with pytest.raises(HanmedError, match="unfinished run with other settings"):
        cli(*arguments, "--set", "seed=1", "-o", "resumed")
    cli(*arguments, "-o", "resumed")
    assert len(steps) == 9  # the eight of a whole run, and the one that was stopped
    assert stored("resumed", "model.json") == stored("whole", "model.json")  # checksums included


def test_another_seed_gives_another_model_and_replacing_one_takes_a_flag(cli, data):
    cli("train", "tcm", data, "-o", "m", *settings(epochs=1))
    before = stored("m", "model.json")["sha256"]
    with pytest.raises(HanmedError, match="--overwrite"):
        cli("train", "tcm", data, "-o", "m", *settings(epochs=1))
    cli("train", "tcm", data, "-o", "m", "--overwrite", *settings(epochs=1, seed=1))
    assert stored("m", "model.json")["sha256"] != before


def test_stops_early_and_keeps_the_best_epoch(cli, data, monkeypatch):
    from hanmed.training import run

    scripted, weights = iter([50, 70, 60, 60]), []

    def f1(self, gold, scorer):
        weights.append(scorer.transitions["entities"])
        return next(scripted, 70)

    monkeypatch.setattr(run._Run, "_f1", f1)
    cli("train", "tcm", data, "-o", "m", *settings(epochs=20, patience=2, keep="best"))
    assert [point["score"] for point in stored("m", "scores.json")["members"][0]["curve"]] == [50, 70, 60, 60]
    assert np.allclose(stored("m", "members/0/transitions.json")["entities"], weights[1], atol=1e-5)


def test_reports_nested_gold_and_values_that_are_not_in_their_record(cli, tmp_path):
    nested = marked([("慢性胃炎", "DISEASE")])
    nested["entities"] += [{"start": start, "end": 4, "label": "DISEASE"} for start in (2, 3)]
    missing = {"id": "x9", "text": "用于头痛", "fields": {"SYMPTOM": ["头痛", "机密"]}}
    write_jsonl(tmp_path / "a.jsonl", [*inserts(8), nested, missing])
    log = cli("train", "tcm", "a.jsonl", "-o", "m", *settings(epochs=1)).err
    assert "1 entities overlap others too deeply" in log and "Aligned 1 of 2 values" in log
    assert "record x9, SYMPTOM value 2" in log and "机密" not in log


@pytest.mark.parametrize(
    ("records", "arguments", "cause"),
    [
        (inserts(9), ["--set", "epoch=3"], r"unknown recipe key epoch\. Did you mean epochs\?"),
        (inserts(9), ["--set", "epochs=0"], "epochs: Input should be greater than 0"),
        (inserts(9), ["--set", "epochs"], "expected key=value"),
        (inserts(9), ["--set", "windows.overlap=900"], "overlap at most a quarter"),
        (inserts(9), ["--set", "rules=['x']"], "no rule x"),
        (inserts(9), ["--encoder", "nobody/nothing"], "cannot load this encoder.*HF_ENDPOINT"),
        (inserts(9), ["--encoder", "."], "cannot load this encoder.*config.json"),
        (inserts(9), ["--device", "cuda:7"], "no such GPU"),
        (inserts(9), ["-o", "."], "is not a model folder"),
        (inserts(1), [], "Too few labelled records"),
        ([marked(["无"])] * 5, [], "no usable label: it has no entities"),
        ([{"text": "无", "fields": {"X": ["肺"]}}] * 5, [], "no usable label: none of its values"),
        ([], [], "the file is empty"),
    ],
)
def test_fails_before_training_with_the_cause(cli, tmp_path, records, arguments, cause):
    write_jsonl(tmp_path / "a.jsonl", records)
    with pytest.raises(HanmedError, match=cause):
        cli("train", "tcm", "a.jsonl", "-o", "m", *settings(), *arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_a_recipe_file_extends_another(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "tcm-paper"\n[lstm]\nlayers = 1\n', "utf-8")
    (tmp_path / "ours.toml").write_text('extends = "base.toml"\nepochs = 3\n', "utf-8")
    recipe = load_recipe(str(tmp_path / "ours.toml"))
    assert (recipe.epochs, recipe.lstm.layers, recipe.lstm.sizes, recipe.batch_size) == (3, 1, [256], 32)


def test_near_copies_stay_on_one_side_of_the_split():
    random = Random(0)
    texts = ["".join(random.choices("甲乙丙丁戊己庚辛", k=200)) for _ in range(20)]
    documents = [Document(text) for text in texts] + [Document("另一厂家" + text[:170]) for text in texts]
    folds = held_out(documents, folds=5, share=0.1)
    assert sorted(number for fold in folds for number in fold) == list(range(40))
    assert all(len(fold) == 8 and {(n + 20) % 40 for n in fold} == fold for fold in folds)


@pytest.fixture(params=["characters", "transformer", "frozen"])
def network(request, tiny_encoder):
    torch.manual_seed(0)
    vocabulary = build_vocabulary(["当归川芎头痛"])
    recipe = load_recipe("tcm-paper", {"encoder.name": str(tiny_encoder)})
    if request.param == "characters":
        encoder = CharacterEncoder(vocabulary, 8, None)
    else:
        source = Pretrained(recipe.encoder)
        encoder = TransformerEncoder(source.model, source.token_ids(vocabulary), frozen=request.param == "frozen")
    return Network(encoder, recipe, manifest=Manifest(task=PLAIN, labels=list("XYZ"[:2])), lstm_size=8)


def test_padding_does_not_reach_a_shorter_window(network):
    short, long = np.array([2, 3, 4]), np.arange(40) % 8
    [alone], [_, padded] = (network.emissions(batch, ["entities", "words"]) for batch in ([short], [long, short]))
    np.testing.assert_allclose(padded[0], alone[0], atol=1e-5)
    np.testing.assert_allclose(padded[1], alone[1], atol=1e-5)


def test_the_stored_weights_restore_the_network(network, tmp_path):
    window = [np.array([2, 3, 4, 5])]
    [[before]] = network.emissions(window, ["entities"])
    export.export(network, tmp_path, lambda _: 80.0, characters=8, longest=60)
    for weight in network.parameters():
        torch.nn.init.zeros_(weight)
    network.load_state_dict(load_file(tmp_path / "weights.safetensors"))
    np.testing.assert_allclose(network.emissions(window, ["entities"])[0][0], before, atol=5e-3)


def test_the_float_graph_runs_on_the_stored_weights(network, tmp_path):
    window = [np.arange(30) % 8]
    export.export(network, tmp_path, lambda _: 80.0, characters=8, longest=60)
    graph = (tmp_path / "float.onnx").read_bytes()
    assert network.heads["entities"].linear.weight.detach().numpy().tobytes() not in graph
    [[found]] = OnnxScorer(tmp_path / "float.onnx", {}).emissions(window, ["entities"])
    np.testing.assert_allclose(found, network.emissions(window, ["entities"])[0][0], atol=5e-3)


def test_export_refuses_int8_that_lost_accuracy(network, tmp_path):
    def validate(scorer):
        return 80.0 if scorer is network else 70.0

    assert export.export(network, tmp_path, validate, characters=8, longest=60)["precision"] == "float32"
    assert b"Quantize" not in (tmp_path / "network.onnx").read_bytes()


def test_export_refuses_a_graph_that_froze_its_length(network, tmp_path):
    network.heads["entities"].linear.register_forward_hook(lambda _, __, scores: scores + int(scores.shape[0]))
    with pytest.raises(HanmedError, match="disagrees with torch"):
        export.export(network, tmp_path, lambda _: 80.0, characters=8, longest=60)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_trains_on_a_gpu(cli, data, tiny_encoder):
    cli("train", "tcm-paper", data, "-o", "m", "--encoder", tiny_encoder, "--device", "cuda", "--set", "epochs=2")
    assert hanmed.load("m").labels == ["DRUG_INGREDIENT", "SYMPTOM"]
