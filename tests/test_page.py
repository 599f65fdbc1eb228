"""A reviewer's whole journey, in Chromium."""

import json
import re
import shutil

import httpx
import openpyxl
import pytest
from conftest import Server, until
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
expect.set_options(timeout=8_000)
MARKUP = '<img src=x onerror="document.title=1">'


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def visit(browser):
    """Opens a tab, and fails the test if the page throws or asks anything of another server."""
    context, faults = browser.new_context(locale="en-GB", viewport={"width": 1366, "height": 650}), []

    def open_tab(address):
        page = context.new_page()
        own = (origin := address.partition("#")[0]), f"blob:{origin}"
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(address)
        return page

    yield open_tab
    context.close()
    assert faults == []


def drag_over(page, word):
    """Select a word of the text with the mouse."""
    start, end = page.evaluate(
        """word => {
            const nodes = document.createTreeWalker(document.querySelector(".text"), NodeFilter.SHOW_TEXT);
            while (nodes.nextNode() && !nodes.currentNode.data.includes(word));
            const range = new Range(), at = nodes.currentNode.data.indexOf(word);
            range.setStart(nodes.currentNode, at);
            range.setEnd(nodes.currentNode, at + word.length);
            const box = range.getBoundingClientRect(), y = box.top + box.height / 2;
            return [[box.left + 1, y], [box.right - 1, y]];
        }""",
        word,
    )
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def field(page, key):
    return page.locator(f".row [name={key}]")


def metastases(page):
    return page.locator("[data-value=metastases] [name=site]")


def expect_metastases(page, sites):
    expect(metastases(page)).to_have_count(len(sites))
    for at, site in enumerate(sites):
        expect(metastases(page).nth(at)).to_have_value(site)


def enter(page):
    """Late enough not to count as the second of a double press."""
    page.wait_for_timeout(520)
    page.keyboard.press("Enter")


def type_in(control, text):
    control.fill(text)
    control.press("Enter")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("page")) as running:
        yield running


@pytest.fixture
def review(server, visit):
    """Opens a new batch of these texts."""

    def open_batch(*texts, model="tumor"):
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        sent = server.client.post("/review/batches", data={"model": model}, files={"files": ("a.jsonl", lines)})
        path = f"/review/batches/{sent.json()['id']}"
        until(lambda: server.client.get(path).json()["state"] == "done")
        page = visit(f"{server.address}#/{sent.json()['id']}/1")
        expect(page.locator(".page h2")).to_have_text("Record 1")
        page.stored = lambda number=1: server.client.get(f"{path}/records/{number}").json()
        return page

    return open_batch


def download(page, name):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as started:
        page.locator(f"[name='{name}']").click()
    return started.value


def test_from_a_dropped_sheet_to_its_download_and_training_data(visit, tmp_path, cli):
    book = openpyxl.Workbook()
    book.active.append(["住院号", "报告"])
    book.active.append(["001", "未见异常。"])
    book.active.append([MARKUP, f"😀𠮷{MARKUP}\r\n胃窦癌，肝转移。大网膜请随诊。贲门癌。"])
    book.active.append(["003", "未见异常。"])
    book.save("一月.xlsx")
    with Server(tmp_path) as server:
        page = visit(server.address)
        expect(page.locator(".drop")).to_be_visible()
        dropped = page.evaluate_handle(
            """bytes => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([new Uint8Array(bytes)], "一月.xlsx"));
                return transfer;
            }""",
            list((tmp_path / "一月.xlsx").read_bytes()),
        )
        page.locator(".drop").dispatch_event("drop", {"dataTransfer": dropped})
        expect(page.locator(".sheet small")).to_have_text("Reads 报告")
        expect(page.locator("select[name=patient]")).to_have_value("住院号")
        page.locator("[name=start]").click()
        expect(page.locator(".queue li b")).to_have_text(["3", "2", "4"])  # the flagged row first
        expect(page.locator(".text")).to_contain_text(MARKUP)
        expect_metastases(page, ["肝"])

        drag_over(page, "大网膜")
        expect(page.locator(".picker")).to_be_visible()
        page.keyboard.press("3")
        expect_metastases(page, ["肝", "大网膜"])
        page.locator("mark", has_text="肝").click()
        page.locator(".picker [name=PRIMARY_SITE]").click()
        expect_metastases(page, ["大网膜"])
        page.keyboard.press("Control+z")
        expect_metastases(page, ["肝", "大网膜"])
        page.locator("[data-value=metastases] .remove").first.click()
        expect_metastases(page, ["大网膜"])
        field(page, "icd10").fill("胃体")
        page.get_by_role("option", name="C16.2").click()
        expect(field(page, "site")).to_have_value("胃体")
        page.locator("[name=patient]").click()
        expect(page.locator(".merged")).to_contain_text("C16.2")
        page.locator("[name=accept]").click()
        expect(page.locator(".page h2")).to_have_text("Record 2")
        enter(page)
        expect(page.locator(".meter")).to_have_text("2 of 3 reviewed")
        expect(page.locator(".page h2")).to_have_text("Record 4")

    enter(page)
    expect(page.locator("#notice")).to_contain_text("not saved yet")
    with Server(tmp_path, port=httpx.URL(server.address).port):
        expect(page.locator(".empty")).to_contain_text("You have finished")
        expect(page.locator("#notice")).to_be_hidden()
        page.get_by_text("Summary").click()
        expect(page.locator("[data-chart=METASTATIC_SITE] th")).to_have_text(["腹膜"])
        sheet = download(page, "results.xlsx")
        assert sheet.suggested_filename == "一月-results.xlsx"
        sheet.save_as("results.xlsx")
        headings, _, row, _ = openpyxl.load_workbook("results.xlsx").active.values
        row = dict(zip(headings, row, strict=True))
        assert [row[key] for key in ("住院号", "METASTATIC_SITE", "icd10", "review")] == [
            MARKUP,
            "大网膜",
            "C16.2",
            "corrected",
        ]
        download(page, "reviewed.jsonl").save_as("reviewed.jsonl")
        _, gold, _ = map(json.loads, (tmp_path / "reviewed.jsonl").read_text("utf-8").splitlines())
        assert "大网膜" in [gold["text"][entity["start"] : entity["end"]] for entity in gold["entities"]]
        assert (
            "before" in cli("train", "tumor", "reviewed.jsonl", "--from", "tumor", "-o", "m", "--set", "epochs=1").out
        )

        page.locator("#brand").click()
        page.locator("[name=rename]").click()
        type_in(page.locator("dialog input"), "一月病理")
        expect(page.locator(".batches .title")).to_contain_text("一月病理Batch 1")
        page.locator(".batches .delete").click()
        page.locator("dialog .primary").click()
        expect(page.locator(".batches")).to_have_count(0)
        assert page.title() == "hanmed"


def test_two_tabs_cannot_overwrite_each_other(review, visit):
    first = review("直肠癌，肝转移，骨转移。")
    second = visit(first.url)
    expect_metastases(second, ["肝", "骨"])
    first.locator("[data-value=metastases] .remove").first.click()
    expect_metastases(first, ["骨"])
    field(second, "grade").fill("2")
    second.locator("[name=accept]").click()
    expect(second.locator("#refusal")).to_contain_text("another window")
    expect_metastases(second, ["骨"])
    second.reload()
    expect_metastases(second, ["骨"])
    enter(second)
    second.locator("[data-value=metastases] .remove").click()
    expect_metastases(second, [])
    assert not first.stored()["reviewed"]
    second.get_by_text("I see").click()
    second.locator("[name=accept]").click()
    expect(second.locator(".empty")).to_contain_text("You have finished")
    first.keyboard.press("Control+z")
    expect(first.locator("#refusal")).to_contain_text("another window")
    expect_metastases(first, [])


def test_only_a_valid_value_is_saved_and_escape_saves_nothing(review):
    page = review("右肺癌。")
    field(page, "icd10").fill("C50.4")
    page.keyboard.press("Escape")
    expect(field(page, "icd10")).to_have_value(re.compile("C34.9"))
    page.locator("[name=status]").click()
    for key in ("ArrowDown", "ArrowDown", "Escape"):
        page.keyboard.press(key)
    for key, typed, cause in (
        ("icd10", "C99", "choose one"),
        ("date", "昨天", "2024-01-20"),
        ("date", "2023-02-30", "no such day"),
    ):
        type_in(field(page, key), typed)
        expect(page.locator("#refusal")).to_contain_text(cause)
        page.get_by_text("I see").click()
    assert page.stored()["revision"] == 0
    type_in(field(page, "icd10"), "ｃ５０４")
    expect(field(page, "site")).to_have_value("右乳腺外上象限")
    type_in(field(page, "laterality"), "left")
    expect(field(page, "site")).to_have_value("左乳腺外上象限")
    type_in(field(page, "size_mm"), "21*15mm")
    expect(field(page, "size_mm")).to_have_value("21 × 15")
    page.get_by_text("Remove this card").click()
    expect(page.locator("[name=status]")).to_have_value("No tumour")
    type_in(page.locator("[name=add-tumors]"), "C61")
    expect(page.locator("[name=status]")).to_have_value("Malignant")
    assert [card["site"] for card in page.stored()["tumors"]] == ["前列腺"]


def test_a_status_that_she_set_holds_and_enter_is_never_the_last_buttons(review):
    page = review("右肺腺癌，肝转移，骨转移。")
    type_in(page.locator("[name=status]"), "Treated")
    page.locator("[data-value=metastases] .remove").first.click()
    expect_metastases(page, ["骨"])
    expect(page.locator("[name=status]")).to_have_value("Treated")
    type_in(page.locator("[name=status]"), "No tumour")
    expect_metastases(page, [])
    type_in(page.locator("[name=add-tumors]"), "C61")
    expect(field(page, "site")).to_have_value("前列腺")
    type_in(field(page, "grade"), "2")
    page.locator("[name=undo]").click()
    enter(page)
    expect(page.locator(".empty")).to_contain_text("You have finished")
    assert [(card["icd10"], card["grade"]) for card in page.stored()["tumors"]] == [("C61", None)]


def test_a_double_press_or_click_acts_once_and_no_click_is_lost(review):
    page = review("直肠癌，肝转移，骨转移，肺转移。", "胃癌。", "肝癌。")
    page.locator("[data-value=metastases] .remove").first.dblclick(delay=120)
    expect_metastases(page, ["骨", "肺"])
    field(page, "grade").fill("2")
    page.locator("mark", has_text="骨").click(delay=200)  # the save comes back while the button is down
    expect(page.locator(".picker")).to_be_visible()
    enter(page)
    page.keyboard.press("Escape")
    field(page, "stage").fill("IV")
    field(page, "tnm").click()
    page.keyboard.type("pT3N0M1", delay=30)
    enter(page)
    until(lambda: page.wait_for_timeout(20) or page.stored()["tumors"][0]["tnm"])
    assert [page.stored()["tumors"][0][key] for key in ("grade", "stage", "tnm")] == [2, "IV", "pT3N0M1"]
    assert not page.stored()["reviewed"]
    enter(page)
    page.wait_for_timeout(150)
    page.keyboard.press("Enter")
    page.wait_for_timeout(300)
    assert sum(page.stored(number)["reviewed"] for number in (1, 2, 3)) == 1


def test_her_place_filter_and_undo_outlast_a_reload_and_the_summary(review):
    page = review("未见异常。", "胃癌，甲。", "肺癌，甲。", "肺癌，乙。", "肺癌，甲，骨转移。")
    page.get_by_text("Summary").click()
    page.locator("[data-chart=PRIMARY_SITE]").get_by_text("肺").click()
    expect(page.locator(".queue li")).to_have_count(3)
    page.locator("[type=search]").fill("甲")
    expect(page.locator(".queue li .status")).to_have_text(["Malignant"] * 2)
    page.locator(".queue li", has_text="骨").click()
    page.locator("[data-value=metastases] .remove").click()
    expect_metastases(page, [])
    page.reload()
    page.get_by_text("Summary").click()
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".page h2")).to_have_text("Record 5")
    expect(page.locator("[type=search]")).to_have_value("甲")
    expect(page.locator("select[name=PRIMARY_SITE]")).to_have_value("肺")
    page.locator(".page h2").click()
    page.keyboard.press("Control+Z")  # as with Caps Lock
    expect_metastases(page, ["骨"])
    page.locator(".queue li").last.click()
    enter(page)
    expect(page.locator("#notice")).to_contain_text("skipped")


def test_a_long_report_opens_at_its_finding_and_scrolls(review):
    filler = "未见异常。\n" * 60
    page = review(f"{filler}胃窦腺癌，肝转移。\n{filler}HER2(2+)。")
    expect(page.locator("mark").first).to_be_in_viewport()
    for key in ("PageDown", "Space"):
        before = page.locator(".page").evaluate("page => page.scrollTop")
        page.keyboard.press(key)
        assert page.locator(".page").evaluate("page => page.scrollTop") > before + 300
    page.locator("[data-key=histology] .evidence").click()
    expect(page.locator("mark", has_text="腺癌")).to_be_in_viewport()
    page.locator("[data-value=biomarkers] .remove").scroll_into_view_if_needed()
    before = page.locator(".fields").evaluate("panel => panel.scrollTop")
    type_in(page.locator("[data-value=biomarkers] [name=result]"), "3+")
    expect(page.locator(".saved")).to_be_visible()
    assert page.locator(".fields").evaluate("panel => panel.scrollTop") == before > 0


def test_a_role_outlasts_moving_its_span(review):
    page = review("【禁忌】孕妇及儿童禁用。", model="tcm")
    page.locator("mark", has_text="孕妇").click()
    type_in(page.locator(".picker [name=role]"), "Caution")
    expect(page.locator("[data-label=PERSON_GROUP] li").first).to_contain_text("Caution")
    page.locator("mark", has_text="孕妇").click()
    page.locator(".picker [name=DISEASE_GROUP]").click()
    expect(page.locator("[data-label=DISEASE_GROUP] li")).to_contain_text("Caution")


def test_a_dropped_folder(server, visit, tmp_path):
    (folder := tmp_path / "一月" / "甲").mkdir(parents=True)
    (folder / "1.txt").write_text("胃癌。", "utf-8")
    (folder.parent / "2.pdf").write_bytes(b"no")
    page = visit(server.address)
    expect(page.locator(".drop")).to_be_visible()
    browser = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        data = {"items": [], "files": [str(folder.parent)], "dragOperationsMask": 1}
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 400, "y": 350, "data": data})
    expect(page.locator(".file h2")).to_have_text(["一月/2.pdf", "一月/甲/1.txt"])
    expect(page.locator(".meter")).to_contain_text("0 of 1")
    page.locator("#brand").click()
    expect(page.locator(".batches li").first).to_contain_text("Not read, or not whole: 一月/2.pdf")


def test_in_chinese_behind_a_token_with_an_unclear_table(visit, tmp_path):
    token = "a-token-for-these-tests"
    rows = "".join(f"{n}号，用于痛经。,孕妇禁用，忌食辛辣{n}。\n" for n in range(60))
    with Server(tmp_path, "--token", token) as server:
        page = visit(server.address)
        type_in(page.locator("dialog input"), "口令")
        expect(page.locator("dialog")).to_contain_text("wrong")
        type_in(page.locator("dialog input"), token)
        expect(page.locator(".drop")).to_be_visible()
        page.locator("textarea").fill("孕妇禁用。")
        page.locator("#language").click()
        expect(page.locator("h1")).to_contain_text("医学文本")
        expect(page.locator("textarea")).to_have_value("孕妇禁用。")
        page.get_by_text("药品说明书").click()
        table = {"name": "a.csv", "mimeType": "text/csv", "buffer": f"甲,乙\n{rows}".encode("gbk")}
        page.locator(".drop [type=file]").set_input_files(table)
        expect(page.locator(".faults")).to_have_text("a.csv：无法确定哪些列是正文。请在“文件”中勾选。")
        page.get_by_label("乙").check()
        page.locator("[name=readAnew]").click()
        page.locator("[name=start]").click()
        expect(page.locator(".meter")).to_contain_text("已复核 0 / 60")
        expect(page.locator("[data-label=PERSON_GROUP] li")).to_have_text(re.compile("孕妇禁忌"))
        page.get_by_text("下一页").click()
        expect(page.locator(".queue li")).to_have_count(10)
        page.keyboard.press("ArrowUp")
        expect(page.locator(".queue li")).to_have_count(50)
        page.locator("[type=search]").fill("辛辣42")
        expect(page.locator(".text")).to_have_text("孕妇禁用，忌食辛辣42。")
