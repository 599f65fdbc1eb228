"""What users stored opens whole. Never regenerate these files."""

import json
import shutil
from pathlib import Path

import pytest

import hanmed
from hanmed.formats.reading import Source

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("name", ["results-1.jsonl", "results-1.parquet"])
def test_results_of_the_first_release(name):
    lines = [json.loads(line) for line in (STORED / "results-1.jsonl").read_bytes().splitlines()]
    for document, stored in zip(Source([STORED / name], labels="require"), lines, strict=True):
        found = document.to_dict()
        assert all(found[key] == stored[key] for key in ("id", "text", "meta", "fields", "status", "needs_review"))
        for entity, own in zip(found["entities"], stored["entities"], strict=True):
            given = ({key: value for key, value in e["attributes"].items() if value is not None} for e in (entity, own))
            assert entity | {"attributes": next(given)} == own | {"attributes": next(given)}


def test_a_tumour_folder_of_format_2_shows_its_network_what_it_always_did(tmp_path):
    folder = shutil.copytree(STORED / "format-2", tmp_path / "old")
    manifest = json.loads((folder / "model.json").read_bytes()) | {"task": "tumor", "hints": True}
    (folder / "model.json").write_text(json.dumps(manifest), "utf-8")
    guide = hanmed.load(folder).manifest.guide
    for line in (STORED / "guide-2.jsonl").read_bytes().splitlines():
        stored = json.loads(line)
        assert "".join(map(str, guide.hints(stored["text"]))) == stored["hints"]
        assert [list(span) for span in guide.focus(stored["text"])] == stored["focus"]
