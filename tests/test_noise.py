"""Text as systems export it: wrapped, spaced, marked up or garbled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hanmed

REPORT = "右肺上叶见分叶状肿块，大小约3.2cm×2.7cm，边缘有毛刺。右肺上叶癌，考虑纵隔淋巴结转移，肝脏未见转移。"
FIELDS = {"PRIMARY_SITE": ["右肺上叶"], "PRIMARY_SIZE": ["3.2cm×2.7cm"], "METASTATIC_SITE": ["纵隔淋巴结"]}


def result(document):
    return document.fields, document.status, [entity.attributes for entity in document.entities]


@pytest.mark.parametrize("mark", ["\n", "\r\n", "<br/>", "_x000D_\n", "\\r\\n", " \n", "<br>\n", "\v", "\\.br\\"])
@pytest.mark.parametrize(
    "before",
    ["右肺上叶见分", "大小约3", "大小约3.", "3.2c", "3.2cm×", "。右肺上叶", "考", "纵隔淋巴", "结转", "肝脏未", "未见"],
)
def test_a_break_inside_a_word_number_or_cue(tumor, mark, before):
    document = tumor(REPORT.replace(before, before + mark))
    assert result(document) == result(tumor(REPORT)) and document.fields == FIELDS


@pytest.mark.parametrize("width", range(8, 41, 4))
def test_a_text_wrapped_at_any_width(tumor, width):
    text = "\n".join(REPORT[at : at + width] for at in range(0, len(REPORT), width))
    assert result(tumor(text)) == result(tumor(REPORT))


@pytest.mark.parametrize(
    "text",
    [
        " ".join(REPORT),
        "\u3000".join(REPORT),
        "  ".join(REPORT),
        " ".join(REPORT).replace(" ".join("3.2cm×2.7cm"), "3.2cm×2.7cm"),
        "<p>" + REPORT.replace("癌", "<b>癌</b>").replace("未见", '未见<span style="color:red">') + "</span></p>",
        REPORT.replace("×", "&times;").replace("结", "&#32467;").replace("叶", "&amp;#x53f6;"),
        f"<style>p {{content: '胃癌'}}</style><!-- 胃癌 -->&lt;p&gt;{REPORT}&lt;/p&gt;",
    ],
    ids=["spaces", "wide spaces", "two spaces", "whole numbers", "tags", "references", "escaped tags"],
)
def test_spacing_and_markup(tumor, text):
    assert result(tumor(text)) == result(tumor(REPORT))


@pytest.mark.parametrize("text", ["右肺上叶癌伴肝转移。", "胃窦癌，考虑肝转移", "纵隔淋巴瘤。"])
def test_a_break_in_the_last_word(tumor, text):
    at = len(text.rstrip("。")) - 1
    assert result(tumor(f"{text[:at]}\n{text[at:]}")) == result(tumor(text))


def test_signs_that_are_no_tag_hide_nothing(tumor):
    assert tumor("结节直径<5mm。胃窦癌，肝转移。CT值>20HU").fields["METASTATIC_SITE"] == ["肝"]


@pytest.mark.parametrize("text", ["左颈部淋巴\n瘤。", "肺 癌", "肝脏未见异常\n右肺癌", "1.未见骨转移\n2.胃窦癌"])
def test_the_cancer_is_still_found(tumor, text):
    assert tumor(text).status == "malignant"


def test_a_break_that_ends_an_item_ends_its_denial():
    clinical = hanmed.load("clinical")
    for text, negated in (
        ("患者否认高血压、\n糖尿病病史。", [True, True]),
        ("否认高血压病史\n糖尿病5年", [True, False]),
    ):
        assert [entity.attributes["negated"] for entity in clinical(text).entities] == negated


@given(
    st.lists(st.sampled_from([*REPORT.split("，"), "\n", " ", "<b>", "<br>", "&lt;", "&#30284;", "肺 癌 "])).map(
        "".join
    )
)
def test_offsets_stay_exact(tumor, text):
    assert all(text[e.start : e.end] == e.text and e.value for e in tumor(text).entities)
