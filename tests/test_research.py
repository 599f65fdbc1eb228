import json
from pathlib import Path
from random import Random

import pytest
import torch
from conftest import inserts, reports, write_jsonl

from hanmed import HanmedError
from hanmed.research.masking import SimilarWords, mask
from hanmed.research.study import STUDIES, load_study

SMALL = """
recipe = "{recipe}"
[set]
epochs = 1
lstm.sizes = [8]
encoder = {{ kind = "characters", name = "", size = 8 }}
"""


def test_a_study_trains_its_grid_once(cli, tmp_path):
    write_jsonl(tmp_path / "data.jsonl", inserts(12))
    study = "seeds = [0, 1]" + SMALL.format(recipe="tcm") + "[grid]\ndropout = [0.1, 0.5]\n"
    (tmp_path / "study.toml").write_text(study, "utf-8")
    arguments = ["compare", "study.toml", "data.jsonl", "-o", "out"]
    first = cli(*arguments, "--only", "dropout=0.5")
    assert "Run 2 of 2" in first.err and "| dropout=0.1 | 0 |  |  | not run |" in first.out
    assert "Run 2 of 2: dropout=0.1" in cli(*arguments).err
    last = cli(*arguments)
    assert last.err == "" and last.out.count(" ± ") == 3
    results = json.loads(Path("out/results.json").read_bytes())
    assert [[run["seed"] for run in variant["runs"]] for variant in results] == [[0, 1], [0, 1]]
    assert "dropout" in Path("out/results.svg").read_text("utf-8")


def test_variants_that_differ_after_training_share_a_model(cli, tmp_path, tiny_encoder):
    write_jsonl(tmp_path / "data.jsonl", reports(10))
    arguments = ["compare", "tumor-rules", "data.jsonl", "-o", "out", "--encoder", tiny_encoder]
    for setting in ("epochs=1", "folds=2", "lstm.sizes=[8]", "encoder.frozen=true"):
        arguments += ["--set", setting]
    with pytest.raises(HanmedError, match="Give --test or --dev"):
        cli(*arguments)
    assert "not run" not in cli(*arguments, "--test", "data.jsonl").out
    assert len(list(Path("out/models").iterdir())) == 1 and len(list(Path("out/scores").iterdir())) == 9


@pytest.mark.parametrize("name", sorted(path.stem for path in STUDIES.glob("*.toml")))
def test_shipped_studies_have_distinct_variants(name):
    _, variants = load_study(name, {})
    assert len({variant.recipes[0].model_dump_json() for variant in variants}) == len(variants) > 1


def test_an_encoder_replaces_only_those_that_a_study_names():
    _, variants = load_study("tcm-table2", {}, encoder="ours")
    assert [variant.recipes[0].encoder.name for variant in variants] == [""] * 4 + ["ours"] * 2


def test_a_mistyped_study_key_is_named(tmp_path):
    (tmp_path / "study.toml").write_text('recipe = "tcm"\nseed = [1]\n', "utf-8")
    with pytest.raises(HanmedError, match="seed: unknown key"):
        load_study(str(tmp_path / "study.toml"), {})


MASK = 0
WORDS = [(2 * n + 1, 2 * n + 2) for n in range(100)]


def masked(masking):
    # Words come in twins: 0 and 1, 2 and 3, and so on, have the same embeddings.
    embeddings = torch.cat([torch.zeros(1, 50), torch.eye(50).repeat_interleave(4, dim=0)])
    lexicon = SimilarWords(WORDS, embeddings)
    return [mask(WORDS, masking, MASK, lexicon, Random(seed)) for seed in range(30)]


@pytest.mark.parametrize("masking", ["character", "whole-word", "n-gram", "mac"])
def test_masking_chooses_15_percent_in_the_right_units(masking):
    draws = masked(masking)
    for tokens, chosen in draws:
        assert len(tokens) == 200 and len(chosen) == 30
        assert all(token == at + 1 for at, token in enumerate(tokens) if at not in chosen)
    assert all(at ^ 1 in chosen for _, chosen in draws for at in chosen) == (masking != "character")
    runs = sum(at - 1 not in chosen for _, chosen in draws for at in chosen)
    assert (30 * len(draws) / runs > 3.3) == (masking in ("n-gram", "mac"))
    hidden = sum(tokens.count(MASK) for tokens, _ in draws) / (30 * len(draws))
    assert hidden == (0 if masking == "mac" else pytest.approx(0.8, abs=0.08))


def test_mac_hides_words_behind_their_neighbours():
    twins = [tokens[at] - 1 == at ^ 2 for tokens, chosen in masked("mac") for at in chosen]
    assert sum(twins) / len(twins) == pytest.approx(0.8, abs=0.08)


def test_a_pretrained_encoder_learns_and_can_be_trained_from(cli, tmp_path, tiny_encoder):
    write_jsonl(tmp_path / "data.jsonl", inserts(60))
    values = ["--set", "epochs=8", "--set", "learning_rate=0.02", "--set", "validation=0.3"]
    log = cli("pretrain", "data.jsonl", "--encoder", tiny_encoder, "-o", "ours", *values).err
    accuracies = [float(line.split("accuracy ")[1].split(",")[0]) for line in log.splitlines()[:-1]]
    assert max(accuracies[1:]) > accuracies[0] + 10
    assert "Wrote m" in cli("train", "tcm-paper", "data.jsonl", "--encoder", "ours", "-o", "m", "--set", "epochs=1").err
    with pytest.raises(HanmedError, match="already exists"):
        cli("pretrain", "data.jsonl", "--encoder", tiny_encoder, "-o", "ours")
