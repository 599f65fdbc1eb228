"""A reviewer's whole journey, in Chromium."""

import json
import re
import shutil

import httpx
import openpyxl
import pytest
from conftest import Server
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
expect.set_options(timeout=20_000)
MARKUP = '<img src=x onerror="document.title=1">'


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def visit(browser):
    """Opens a tab, and fails the test if the page throws or asks anything of another server."""
    context, faults = browser.new_context(locale="en-GB"), []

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


def values(page, label):
    return page.locator(f"[data-label={label}] li b")


def download(page, name):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as started:
        page.locator(f"[name='{name}']").click()
    return started.value


def paste(page, text):
    page.locator("textarea").fill(text)
    page.locator(".paste button").click()
    expect(page.locator(".text")).to_have_text(text)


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
        expect(page.locator(".queue li b")).to_have_text(["3", "2", "4"])  # the flagged row first
        expect(page.locator(".text")).to_contain_text(MARKUP)
        expect(values(page, "METASTATIC_SITE")).to_have_text(["肝"])

        drag_over(page, "大网膜")
        page.keyboard.press("3")
        expect(values(page, "METASTATIC_SITE")).to_have_text(["肝", "大网膜"])
        page.locator("mark", has_text="肝").click()
        page.locator(".picker [name=PRIMARY_SITE]").click()
        expect(values(page, "METASTATIC_SITE")).to_have_text(["大网膜"])
        page.keyboard.press("Control+z")
        expect(values(page, "METASTATIC_SITE")).to_have_text(["肝", "大网膜"])
        page.locator("mark", has_text="肝").click()
        page.keyboard.press("Delete")
        expect(values(page, "METASTATIC_SITE")).to_have_text(["大网膜"])
        page.locator("mark", has_text="胃窦").click()
        page.locator(".picker [name=icd10]").fill("C99")
        page.locator(".page h2").click()
        expect(page.locator("[data-label=PRIMARY_SITE]")).to_contain_text("C99")
        page.keyboard.press("Enter")
        expect(page.locator(".page h2")).to_have_text("Record 2")
        page.keyboard.press("Enter")
        expect(page.locator(".meter")).to_have_text("2 of 3 reviewed")
        expect(page.locator(".page h2")).to_have_text("Record 4")

    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Not saved")
    with Server(tmp_path, port=httpx.URL(server.address).port):
        page.get_by_text("Summary").click()
        expect(page.locator("[data-chart=METASTATIC_SITE] th")).to_have_text(["腹膜"])
        sheet = download(page, "results.xlsx")
        assert sheet.suggested_filename == "一月-results.xlsx"
        sheet.save_as("results.xlsx")
        headings, _, row, _ = openpyxl.load_workbook("results.xlsx").active.values
        row = dict(zip(headings, row, strict=True))
        assert (row["住院号"], row["转移部位"], row["建议ICD-10"][:3], row["需复核"]) == (MARKUP, "大网膜", "C99", "否")
        download(page, "reviewed.jsonl").save_as("reviewed.jsonl")
        _, gold = map(json.loads, (tmp_path / "reviewed.jsonl").read_text("utf-8").splitlines())
        assert "大网膜" in [gold["text"][entity["start"] : entity["end"]] for entity in gold["entities"]]
        assert (
            "before" in cli("train", "tumor", "reviewed.jsonl", "--from", "tumor", "-o", "m", "--set", "epochs=1").out
        )

        page.locator("#brand").click()
        page.locator(".batches .delete").click()
        page.locator("dialog .primary").click()
        expect(page.locator(".batches")).to_have_count(0)
        assert page.title() == "hanmed"


def test_two_tabs_cannot_overwrite_each_other(visit, tmp_path):
    with Server(tmp_path, "tumor") as server:
        first = visit(server.address)
        paste(first, "直肠癌，肝转移，骨转移。")
        second = visit(first.url)
        expect(values(second, "METASTATIC_SITE")).to_have_text(["肝", "骨"])
        first.locator("[data-label=METASTATIC_SITE] .remove").first.click()
        expect(values(first, "METASTATIC_SITE")).to_have_text(["骨"])
        second.keyboard.press("Enter")
        expect(second.locator("#notice")).to_contain_text("another window")
        expect(values(second, "METASTATIC_SITE")).to_have_text(["骨"])
        second.locator("[data-label=METASTATIC_SITE] .remove").click()
        expect(values(second, "METASTATIC_SITE")).to_have_count(0)
        first.keyboard.press("Control+z")
        expect(first.locator("#notice")).to_contain_text("another window")
        expect(values(first, "METASTATIC_SITE")).to_have_count(0)


def test_in_chinese_behind_a_token_with_an_unclear_table(visit, tmp_path):
    token = "a-token-for-these-tests"
    rows = "".join(f"{n}号，用于痛经。,孕妇禁用，忌食辛辣{n}。\n" for n in range(60))
    with Server(tmp_path, "--token", token) as server:
        page = visit(server.address)
        page.locator("dialog input").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator(".drop")).to_be_visible()
        page.locator("#language").click()
        page.get_by_text("药品说明书").click()
        table = {"name": "a.csv", "mimeType": "text/csv", "buffer": f"甲,乙\n{rows}".encode("gbk")}
        page.locator("[type=file]").set_input_files(table)
        page.get_by_label("乙").check()
        page.get_by_role("button", name="提取").click()
        expect(page.locator(".meter")).to_contain_text("已复核 0 / 60")
        expect(page.locator("[data-label=PERSON_GROUP] li")).to_have_text(re.compile("孕妇禁忌"))
        page.get_by_text("下一页").click()
        expect(page.locator(".queue li")).to_have_count(10)
        page.keyboard.press("ArrowUp")
        expect(page.locator(".queue li")).to_have_count(50)
        page.locator("[type=search]").fill("辛辣42")
        expect(page.locator(".text")).to_have_text("孕妇禁用，忌食辛辣42。")
