"""A user's terms as a word list or a table."""

import openpyxl
import pytest

import hanmed
from hanmed import HanmedError


def found(model, text, label="DRUG"):
    return [entity.text for entity in model(text).entities if entity.label == label and entity.score == 1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_word_list(tmp_path, encoding):
    (tmp_path / "words.txt").write_bytes("舒月丸\t120\r\n\r\nABC-9\r\n".encode(encoding))
    model = hanmed.load("clinical", terms=tmp_path / "words.txt", terms_label="药物")
    assert found(model, "口服舒月丸及ａｂｃ-9。") == ["舒月丸", "ａｂｃ-9"]


@pytest.mark.parametrize("name", ["terms.csv", "terms.xlsx"])
def test_a_table_with_labels_and_names(tmp_path, name):
    rows = [["label", "term", "name"], ["DRUG", "舒月丸", "舒月浓缩丸"], ["DIAGNOSIS", "某某病", ""]]
    (tmp_path / "terms.csv").write_text("\n".join(map(",".join, rows)), "utf-8")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "terms.xlsx")
    fields = hanmed.load("clinical", terms=tmp_path / name)("患某某病，口服舒月丸。").fields
    assert fields == {"DIAGNOSIS": ["某某病"], "DRUG": ["舒月浓缩丸"]}


def test_a_listed_term_cuts_no_word_or_entity_but_a_forced_one_does():
    terms = {"DRUG": ["人参", "附子", "ca"]}
    listed, forced = (hanmed.load("tcm", terms={kind: terms}) for kind in ("list", "force"))
    text = "老年人参照执行。个人参加。含白附子。scan。忌人参。"
    assert (found(listed, text), found(forced, text)) == (["人参"], ["人参", "人参", "附子", "ca", "人参"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "舒月丸", "--terms-label"),
        ("a.csv", "甲,乙\n丙,丁", "no column term"),
        ("a.xlsx", "x", "not an Excel"),
    ],
)
def test_lists_that_make_no_sense(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(HanmedError, match=cause):
        hanmed.load("tcm", terms=tmp_path / name)
