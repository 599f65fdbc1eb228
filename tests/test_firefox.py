"""A registrar's journey in Firefox, which Playwright can drive only in a build of its own."""

import shutil

import openpyxl
import pytest
from conftest import Server, until
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

FIREFOX, DRIVER = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs Firefox and geckodriver on PATH")


@pytest.fixture
def browser(tmp_path):
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    for key, value in {
        "intl.accept_languages": "zh-CN",
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
    }.items():
        options.set_preference(key, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as driver:
        driver.set_window_size(1366, 735)
        driver.implicitly_wait(20)
        yield driver


def test_from_a_sheet_to_the_patients_cards(browser, tmp_path):
    def find(selector):
        return browser.find_element(By.CSS_SELECTOR, selector)

    def shown(selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(own => own.value ?? own.textContent)"
        return browser.execute_script(script, selector)

    def expect(selector, *texts):
        until(lambda: shown(selector) == list(texts), 20)

    def press(*keys):
        ActionChains(browser).send_keys(*keys).perform()

    rows = "病案号,报告日期,报告\n007,2024-01-20,😀左乳癌，肝转移，骨转移。\n008,2024-01-21,未见异常。\n"
    (tmp_path / "一月.csv").write_text(rows, "utf-8")
    with Server(tmp_path, "tumor") as server:
        browser.get(server.address)
        find(".drop input").send_keys(str(tmp_path / "一月.csv"))
        expect(".sheet small", "读取：报告")
        find("[name=start]").click()
        spread = "[data-value=metastases] [name=site]"
        expect(spread, "肝", "骨")

        find(".row [name=icd10]").click()
        press("乳腺外上", Keys.DOWN, Keys.ENTER)
        expect(".row [name=site]", "左乳腺外上象限")
        find(".row [name=grade]").send_keys("2")
        find("mark[data-start='5']").click()  # the first click after typing
        find(".picker")
        press(Keys.DELETE)
        expect(spread, "骨")
        browser.refresh()
        expect(spread, "骨")
        ActionChains(browser).key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
        expect(spread, "肝", "骨")
        browser.execute_script("arguments[0].scrollIntoView()", remove := find("[data-value=metastases] .remove"))
        ActionChains(browser).double_click(remove).perform()
        expect(spread, "骨")
        find("[data-key=site] .evidence").click()
        assert browser.execute_script("return [...CSS.highlights.get('evidence')].join()") == "左乳"
        find("[name=accept]").click()
        expect(".page h2", "记录 3")

        find(".menu summary").click()
        find("[name='patients.xlsx']").click()
        path = tmp_path / "一月-患者.xlsx"
        until(lambda: path.exists() and path.stat().st_size and not list(tmp_path.glob("*.part")), 20)
    row = dict(zip(*openpyxl.load_workbook(path).active.values, strict=True))
    assert [row[key] for key in ("病案号", "建议ICD-10", "分级", "转移部位")] == ["007", "C50.4", "2", "骨"]
