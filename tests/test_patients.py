"""A patient's reports become a report card for each tumour."""

import csv

import pytest


@pytest.fixture
def sheet(cli, tmp_path):
    def rows(*reports, columns):
        with (tmp_path / "visits.csv").open("w", encoding="utf-8", newline="") as stream:
            dated = ([1, f"2024-{month:02}-01", text] for month, text in enumerate(reports, 1))
            csv.writer(stream).writerows([["patient", "date", "text"], *dated])
        cli("extract", "tumor", "visits.csv", "--patient-column", "patient", "--date-column", "date", "-o", "out.csv")
        with (tmp_path / "out.patients.csv").open(encoding="utf-8-sig", newline="") as stream:
            return [" ".join(row[key] or "-" for key in columns.split()) for row in csv.DictReader(stream)]

    return rows


def test_pathology_outranks_imaging_and_a_biopsy_of_a_metastasis_is_no_second_primary(sheet):
    reports = (
        "横结肠壁增厚，最厚约1.9cm，考虑结肠癌。",
        "（横结肠）中分化腺癌，肿瘤大小5×4cm。肠周淋巴结（2/15）见癌转移。pT3N1M0",
        "结肠癌术后，肝多发转移。",
        "（肝穿刺）中分化腺癌。",
    )
    columns = "icd10 morphology size_mm tnm nodes_positive nodes_examined first_date status source_rows"
    assert sheet(*reports, columns=columns) == ["C18.4 8140/3 50×40 pT3N1M0 2 15 2024-01-01 malignant 2,3,4,5"]


@pytest.mark.parametrize(
    ("reports", "codes"),
    [
        (["乙状结肠壁增厚，考虑乙状结肠癌。", "（直肠）腺癌。"], ["C20"]),
        (["胃窦溃疡，考虑胃癌。", "（胃窦）MALT淋巴瘤。"], ["C88.4"]),
        (["（左肺上叶）腺癌。", "（右肺下叶）鳞状细胞癌。"], ["C34.1", "C34.3"]),
        (["（左肾盂）尿路上皮癌。", "（左输尿管）尿路上皮癌。"], ["C66"]),
        (["（左乳）浸润性导管癌。", "（右乳）浸润性导管癌。"], ["C50.9"]),
        (["（胃窦）腺癌。", "（颈部淋巴结）霍奇金淋巴瘤。"], ["C16.3", "C81.9"]),
        (["急性白血病", "急性早幼粒细胞白血病"], ["C92.4"]),
        (["左肺下叶结节，考虑肺癌。", "（左肺下叶）错构瘤。"], []),
        (["左乳结节，BI-RADS 4b类。", "（左乳）纤维腺瘤。"], []),
        (["左乳肿块，考虑乳腺癌。", "（右乳）纤维腺瘤。"], ["C50.9"]),
        (["（胃窦）腺癌。", "（胃吻合口）慢性炎。"], ["C16.3"]),
        (["（宫颈）原位癌。", "（右顶部）脑膜瘤。"], ["D06.9", "D32.0"]),
    ],
)
def test_a_row_for_each_tumour_by_the_international_rules(sheet, reports, codes):
    assert sheet(*reports, columns="icd10") == codes


def test_the_first_date_is_the_earliest_that_a_report_states(sheet):
    assert sheet("2016年行直肠癌根治术。直肠癌术后改变，未见复发。", columns="first_date status") == ["2016 treated"]


def test_a_metastasis_that_is_ruled_out_is_dropped(sheet):
    reports = "右肺癌，肝转移；右肾上腺结节，转移待排。", "右肺癌；肝未见转移；右肾上腺结节考虑腺瘤，可排除转移。"
    assert sheet(*reports, columns="metastatic_sites") == ["肝"]
