"""The examples and links of the docs."""

import re
import shlex
import shutil
from contextlib import ExitStack
from pathlib import Path

import httpx
import openpyxl
import pytest
from conftest import ROOT, Server, inserts, reports, write_jsonl

from hanmed import tasks
from hanmed.research.study import STUDIES, load_study
from hanmed.tagging.folder import BUNDLED
from hanmed.tasks.tumor.rules.named import RULES
from hanmed.training.recipe import RECIPES, Recipe, flatten, load_recipe

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, cli, tiny_encoder, monkeypatch):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
    monkeypatch.setattr(tasks, "_registered", {})
    for code in blocks(page, "python"):
        exec(code, {})

    shutil.copytree(ROOT / "examples", "examples")
    for name in ("labelled", "held-out", "notes"):
        write_jsonl(Path(f"{name}.jsonl"), inserts(8))
    book = openpyxl.Workbook()
    book.active.append(["原文", *reports(1)[0]["fields"]])
    for report in reports(8):
        book.active.append([report["text"], *(values[0] for values in report["fields"].values())])
    for name in ("labelled", "held-out", "reports"):
        book.save(f"{name}.xlsx")
    Path("study.toml").write_text(blocks(ROOT / "docs/experiments.md", "toml")[0], "utf-8")

    write_jsonl(Path("reviewed.jsonl"), reports(8))
    shutil.copytree(BUNDLED / "tumor", "slow")

    server = None
    with ExitStack() as servers:
        for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "curl":
                address, _, header, _, body = arguments
                answer = server.client.post(httpx.URL(address).path, content=body, headers=[header.split(": ")])
                assert answer.json()["documents"][0]["entities"]
            elif program == "hanmed" and arguments[0] == "serve":
                named = [BUNDLED / "tcm" if word == "ours" else word for word in arguments[1:]]
                server = servers.enter_context(Server(Path.cwd(), *named, "--port", 0))
                assert server.client.get("/").is_success
            elif program == "hanmed":
                if arguments[0] in ("train", "compare", "pretrain"):
                    arguments += ["--set", "epochs=1", "--set", "seed=0"]
                    arguments += [] if "our-encoder" in arguments[3:-5] else ["--encoder", tiny_encoder]
                printed = cli(*arguments)
                assert printed.out or printed.err


def test_the_toml_examples_load(tmp_path):
    for page, load in (("recipes", load_recipe), ("experiments", load_study)):
        (tmp_path / "a.toml").write_text(blocks(ROOT / f"docs/{page}.md", "toml")[0], "utf-8")
        assert load(str(tmp_path / "a.toml"), {})


def test_every_key_rule_recipe_and_study_is_documented():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    shipped = [path.stem for folder in (RECIPES, STUDIES) for path in folder.glob("*.toml")]
    assert [name for name in [*flatten(Recipe().model_dump()), *RULES, *shipped] if f"`{name}`" not in text] == []
