import json
import shutil
from pathlib import Path

import pytest

import hanmed
from hanmed import HanmedError
from hanmed.tagging.folder import BUNDLED, bundled_names

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED / "tumor", tmp_path / "模型")


def edit(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), "utf-8")


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_a_folder_of_each_format_opens_and_answers_as_it_did(name):
    """Never regenerate these files: they stand for what users have stored."""
    expected = json.loads((STORED / f"{name}.jsonl").read_bytes())
    found = hanmed.load(STORED / name)(expected["text"], words=True).to_dict()
    for entity, stored in zip(found["entities"], expected["entities"], strict=True):
        assert entity["attributes"].items() >= stored["attributes"].items()
        assert entity == stored | {
            "score": pytest.approx(stored["score"], abs=0.02),
            "attributes": entity["attributes"],
        }
    assert found["fields"] == expected["fields"]
    assert [list(word) for word in found["words"]] == expected["words"]


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_models_are_small_int8_and_credited(name):
    files = [path for path in (BUNDLED / name).rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 15_000_000
    assert json.loads((BUNDLED / name / "scores.json").read_bytes())["members"][0]["precision"] == "int8"
    notes = (Path(__file__).parent.parent / "docs" / "cards" / f"{name}.md").read_text("utf-8")
    assert notes.strip() in (BUNDLED / name / "README.md").read_text("utf-8")


def test_a_copy_works_anywhere(folder, tumor):
    assert hanmed.load(folder)("直肠癌，肝转移。") == tumor("直肠癌，肝转移。")


@pytest.mark.parametrize(
    "name", ["model.json", "vocabulary.json", "members/0/network.onnx", "members/0/transitions.json"]
)
@pytest.mark.parametrize("damage", ["missing", "empty", "cut short"])
def test_a_damaged_file_is_named(folder, name, damage):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage != "missing":
        (folder / name).write_bytes(content[: len(content) // 2] if damage == "cut short" else b"")
    with pytest.raises(HanmedError, match=name):
        hanmed.load(folder)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 99}, "Upgrade hanmed"),
        ({"members": []}, "damaged"),
        ({"labels": ["ONE"]}, "damaged"),
        ({"rules": ["denyed"]}, "damaged"),
        ({"thresholds": {"review_margin": "high"}}, "damaged"),
        ({"voting": {"strategy": "loudest"}}, "damaged"),
        ({"calibration": {"PRIMARY_SITE": [1]}}, "damaged"),
        ({"windows": {"size": 8, "overlap": 8}}, "damaged"),
    ],
)
def test_a_manifest_that_makes_no_sense(folder, changes, cause):
    edit(folder, **changes)
    with pytest.raises(HanmedError, match=cause):
        hanmed.load(folder)


def test_thresholds_can_be_edited(folder):
    edit(folder, thresholds={"labels": {"METASTATIC_SITE": 1.1}})
    assert hanmed.load(folder)("直肠癌，肝转移。").fields == {"PRIMARY_SITE": ["直肠"]}
