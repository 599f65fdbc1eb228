"""Learning from other models: --teacher and --from."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import ROOT, inserts, marked, reports, write_jsonl
from test_training import settings, stored

import hanmed
from hanmed import HanmedError
from hanmed.extraction.model import open_scorers
from hanmed.tagging.lattice import Lattice, Posterior
from hanmed.tagging.tags import legal_transitions
from hanmed.training.crf import Crf
from hanmed.training.recipe import load_recipe
from hanmed.training.stored import StoredModel

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]


def test_the_taught_loss_is_the_cross_entropy_over_every_path():
    random = np.random.default_rng(0)
    legal = legal_transitions(5)
    emissions, transitions = random.normal(size=(2, 3, 5)), random.normal(size=(2, 5, 5))
    paths = [(0, *path, 0) for path in product(range(5), repeat=3)]
    paths = np.array([path for path in paths if legal[path[:-1], path[1:]].all()])
    scores = emissions[:, range(3), paths[:, 1:-1]].sum(2) + transitions[:, paths[:, :-1], paths[:, 1:]].sum(2)
    teacher, student = torch.tensor(scores).log_softmax(dim=1)

    lengths = np.array([3])
    posterior = Posterior(Lattice(lengths), emissions[0], np.where(legal, transitions[0], -np.inf))
    crf = Crf(5)
    crf.transitions.data = torch.tensor(transitions[1]).float()
    targets = torch.tensor(posterior.marginals()), torch.tensor(posterior.transition_counts()[0])
    loss = crf.cross_entropy(torch.tensor(emissions[1]), *targets, lengths)
    assert loss.item() == pytest.approx(-(teacher.exp() * student).sum().item(), abs=1e-4)


@pytest.mark.parametrize("device", DEVICES)
def test_a_student_learns_from_its_teachers_what_its_gold_never_shows(cli, tmp_path, tiny_encoder, device):
    labels = "DRUG_INGREDIENT", "DISEASE"
    write_jsonl(tmp_path / "all.jsonl", inserts(120, labels))
    quick = {"epochs": 8, "learning_rate": 0.03, "dropout": 0, "batch_size": 8, "augmentation__lexicon": 0}
    cli("train", "tcm", "all.jsonl", "-o", "a", *settings(**quick))
    # This one has another vocabulary, shorter windows and its labels in another order.
    transformer = ["--encoder", tiny_encoder, "--set", "encoder.learning_rate=0.01", "--set", "learning_rate=0.02"]
    cli("train", "teacher", "all.jsonl", "-o", "b", "--device", device, *transformer)
    write_jsonl(tmp_path / "few.jsonl", [r for r in inserts(40, labels) if "益母草" not in r["text"]][:10])
    write_jsonl(tmp_path / "more.jsonl", [{"text": record["text"]} for record in inserts(100)] + [{"text": " "}])
    teachers = ["--teacher", "a", "--teacher", "b", "--unlabelled", "more.jsonl", "--device", device]
    cli("train", "tcm", "few.jsonl", "-o", "m", *teachers, *settings(**quick, distillation__copies=2))
    assert hanmed.load("m")("3号含益母草。用于头痛。").fields == {"DRUG_INGREDIENT": ["益母草"], "DISEASE": ["头痛"]}
    assert Path("m/README.md").read_text("utf-8").count("Taught by 1 ×") == 2


def test_a_student_has_the_labels_of_its_teacher_that_the_gold_lacks(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", inserts(10))
    cli("train", "tcm", "a.jsonl", "-o", "m", "--teacher", "tcm", *settings(epochs=1))
    assert hanmed.load("m").labels == hanmed.load("tcm").labels


def test_a_teacher_with_other_labels_is_refused(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", inserts(10))
    with pytest.raises(HanmedError, match="--teacher tumor: its labels"):
        cli("train", "tcm", "a.jsonl", "-o", "m", "--teacher", "tumor", *settings())
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize("device", DEVICES)
def test_continues_from_a_bundled_model_without_a_download(cli, tmp_path, device):
    # This hospital counts an invaded organ as a metastasis, which the bundled model does not.
    organs = ["膀胱", "子宫", "前列腺", "骶骨", "阴道", "精囊"]
    records = [
        {"text": f"{site}癌，侵犯{organ}。", "fields": {"PRIMARY_SITE": [site], "METASTATIC_SITE": [organ]}}
        for site, organ in product(["直肠", "宫颈", "乙状结肠", "肛管", "卵巢"], organs)
    ]
    write_jsonl(tmp_path / "reviewed.jsonl", records)
    printed = cli("train", "tumor", "reviewed.jsonl", "--from", "tumor", "-o", "ours", "--device", device).out
    scores = stored("ours", "scores.json")
    before, after = scores["before"]["validation"]["value"]["f1"], scores["validation"]["value"]["f1"]
    assert before + 10 < after and f"{before:.2f} before, {after:.2f} after" in printed
    usual = "左肺上叶见肿块，大小约3.1cm×2.2cm。左肺上叶癌，肝转移。"
    assert hanmed.load("ours")(usual).fields == hanmed.load("tumor")(usual).fields


def test_continuing_refuses_a_label_that_the_model_lacks(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [*reports(5), marked([("咳嗽", "SYMPTOM")])])
    with pytest.raises(HanmedError, match="it has no label SYMPTOM"):
        cli("train", "tumor", "a.jsonl", "--from", "tumor", "-o", "m")


def test_a_transformer_is_rebuilt_from_its_folder_alone(cli, tmp_path, tiny_encoder):
    write_jsonl(tmp_path / "a.jsonl", inserts(10))
    cli("train", "tcm-paper", "a.jsonl", "-o", "m", "--encoder", tiny_encoder, "--set", "epochs=1")

    def emissions():
        model = StoredModel("m")
        network = model.network(model.manifest.members[0], model.recipe)
        return [s.emissions([np.arange(2, 9)], ["entities"])[0][0] for s in (network, *open_scorers(model.folder))]

    config = stored("m", "encoder.json")
    Path("m/encoder.json").write_text(json.dumps({k: v for k, v in config.items() if k != "cls_token_id"}), "utf-8")
    through_the_tokenizer, exported = emissions()
    Path("m/encoder.json").write_text(json.dumps(config), "utf-8")
    recipe = stored("m", "recipe.json")
    recipe["encoder"]["name"] = "nobody/nothing"
    Path("m/recipe.json").write_text(json.dumps(recipe), "utf-8")
    np.testing.assert_allclose(emissions()[0], through_the_tokenizer)
    np.testing.assert_allclose(through_the_tokenizer, exported, atol=0.05)
    cli("train", "tcm", "a.jsonl", "--from", "m", "-o", "next", "--set", "epochs=1")
    assert stored("next", "encoder.json") == config


def test_a_recipe_has_values_for_each_way_of_training(tmp_path):
    (tmp_path / "r.toml").write_text("epochs = 3\n[when.distilling]\nepochs = 9\n", "utf-8")
    name = str(tmp_path / "r.toml")
    assert [load_recipe(name, {}, modes).epochs for modes in ([], ["distilling"], ["continuing"])] == [3, 9, 3]
    assert load_recipe(name, {"epochs": 1}, ["distilling"]).epochs == 1


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_stored_folder_of_each_format_can_be_continued(cli, tmp_path, name):
    folder = Path(__file__).parent / "stored" / name
    expected = json.loads(folder.with_suffix(".jsonl").read_bytes())
    write_jsonl(tmp_path / "a.jsonl", [expected] * 4)
    cli("train", "fast", "a.jsonl", "--from", folder, "-o", "m", "--set", "epochs=1")
    assert hanmed.load("m")(expected["text"]).fields == expected["fields"]
    before, after = ([member["fold"] for member in stored(own, "model.json")["members"]] for own in (folder, "m"))
    assert before == after


def test_narrowing_keeps_what_a_network_knows_before_it_learns_again(cli, tmp_path, tcm):
    texts = [path.read_text("utf-8") for path in sorted((ROOT / "examples" / "inserts").glob("*.txt"))]
    write_jsonl(tmp_path / "gold.jsonl", [tcm(f"{n}号。{text}").to_dict() for n in range(3) for text in texts])
    size = StoredModel("tcm").recipe.lstm.sizes[0] - 16
    untaught = ["--set", "epochs=1", "--set", "learning_rate=1e-9", "--dev", "gold.jsonl"]
    cli("train", "tcm", "gold.jsonl", "--from", "tcm", "-o", "m", "--set", f"narrow={size}", *untaught)
    scores = json.loads(Path("m/scores.json").read_bytes())
    assert scores["members"][0]["lstm_size"] == size and scores["validation"]["span"]["f1"] > 90
    assert StoredModel("m").recipe.lstm.sizes == [size]
    for arguments, cause in ((["--from", "m"], "no wider LSTM"), ([], "Give --from")):
        with pytest.raises(HanmedError, match=cause):
            cli("train", "tcm", "gold.jsonl", "-o", "n", "--set", f"narrow={size}", *arguments)
