"""PDF files with a text layer."""

import ctypes
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from hanmed.core.document import Document
from hanmed.core.errors import HanmedError
from hanmed.core.reasons import INCOMPLETE
from hanmed.formats.limits import check_size
from hanmed.formats.request import Records, Request
from hanmed.formats.tables.cells import states_a_finding
from hanmed.formats.tables.sheet import HAN

# PDFium aborts the process if two threads use it, even on different files, and even to close one.
_PDFIUM = threading.Lock()

_STARTS_ITEM = re.compile(r"【|\[|[\u4e00-\u9fff]{2,6}[:：]|\d{1,2}(?:[、．)）]|\.(?!\d))")
_PAGE_NUMBER = re.compile(r"[-—第共页/，, \d]{1,20}|(?i:page ?\d+(?: ?(?:of|/) ?\d+)?)")
_PAGE_WITHIN_A_LINE = re.compile(r"第 ?\d+ ?(?:/ ?\d+ ?)?页|(?i:page) ?\d+|\b\d+ ?/ ?\d+$")
_OF_THE_FORM = re.compile(r"医院|姓名|[院案理诊]号|报告单|续[页表)）]|第 ?\d+ ?页|仅供.{0,6}参考|打印(?:时间|日期)")
_FULL_LINE = 0.8
_LEAST_WIDTH = 16
_LARGE_PICTURE = 0.25  # of its page
_MOST_IN_A_STAMP = 200  # Chinese characters
_MANY_OUTLINES = 100


class _Page(NamedTuple):
    lines: list[str]
    is_scanned: bool


def unwrapped(lines: list[str]) -> str:
    """Join each line that ran to the margin with the next, so that a wrap cuts no entity."""
    widths = [len(line.encode("gb18030", "replace")) for line in lines]  # a Chinese character is two wide
    parts = []
    for at, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        is_full = widths[at] >= max(_FULL_LINE * max(widths[max(at - 1, 0) : at + 2]), _LEAST_WIDTH)
        wraps = is_full and following and not line.endswith("。") and not _STARTS_ITEM.match(following)
        between_words = wraps and (line[-1] + following[0]).isascii() and (line[-1] + following[0]).isalpha()
        parts.append(line + (" " if between_words else "" if wraps else "\n"))
    return "".join(parts).strip()


def _is_only_a_stamp(text: str) -> bool:
    """A page number, a hospital's name or a scanner's mark, and no report."""
    findings = (line for line in text.splitlines() if states_a_finding(line))
    return len(HAN.findall(text)) < _MOST_IN_A_STAMP and not any(findings)


def _typed_in(page: Any) -> Iterator[str]:
    """The values of its form's fields, and its typed notes. Neither is in the text layer."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        key = {raw.FPDF_ANNOT_WIDGET: b"V", raw.FPDF_ANNOT_FREETEXT: b"Contents"}.get(
            raw.FPDFAnnot_GetSubtype(annotation)
        )
        if key and (size := raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)) > 2:
            value = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(annotation, key, value, size)
            yield bytes(value)[:-2].decode("utf-16-le", "replace")
        raw.FPDFPage_CloseAnnot(annotation)


def _read_page(page: Any) -> _Page:
    with closing(page), closing(page.get_textpage()) as layer:
        text = "\n".join([layer.get_text_range(), *_typed_in(page)])
        objects = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]))
        pictures = [own for own in objects if own.type == raw.FPDF_PAGEOBJ_IMAGE]
        width, height = page.get_size()
        area = 0.0  # of the pictures that no text layer lies over
        for picture in pictures:
            while picture.container:  # its own bounds are within its form
                picture = picture.container
            left, bottom, right, top = picture.get_bounds()
            if _is_only_a_stamp(layer.get_text_bounded(left, bottom, right, top)):
                area += (right - left) * (top - bottom)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    is_drawn = bool(pictures) or len(objects) > _MANY_OUTLINES
    is_bare = all(map(_PAGE_NUMBER.fullmatch, lines)) or (len(objects) > _MANY_OUTLINES and _is_only_a_stamp(text))
    return _Page(lines, area >= _LARGE_PICTURE * width * height or (is_drawn and is_bare))


def _read_pages(path: Path) -> list[_Page]:
    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(path)) as source:
                return [_read_page(page) for page in source]
        except pypdfium2.PdfiumError:
            pass  # raised without the lock, its traceback would keep PDFium's objects
    raise HanmedError(f"{path}: damaged, password-protected or not a PDF file.")


def _text_of(pages: list[list[str]]) -> str:
    """The pages as one text. Running headers and footers stand once, at its ends, and so split no sentence."""

    def unnumbered(line: str) -> str:
        return _PAGE_WITHIN_A_LINE.sub("", line)

    repeats = Counter(line for lines in pages for line in {*map(unnumbered, lines[:4] + lines[-4:])})

    def is_running(line: str) -> bool:
        is_repeated = repeats[unnumbered(line)] >= max(2, len(pages) // 2)
        is_of_the_form = len(pages) > 1 and bool(_OF_THE_FORM.search(line))
        return bool(_PAGE_NUMBER.fullmatch(line)) or ((is_repeated or is_of_the_form) and not states_a_finding(line))

    heads: dict[str, str] = {}
    feet: dict[str, str] = {}
    body: list[str] = []
    for lines in pages:
        first = next((at for at, line in enumerate(lines) if not is_running(line)), len(lines))
        last = next((at for at in range(len(lines), first, -1) if not is_running(lines[at - 1])), first)
        for found, own in ((heads, lines[:first]), (feet, lines[last:])):
            found.update((unnumbered(line), line) for line in own if not _PAGE_NUMBER.fullmatch(line))
        body += lines[first:last]
    return "\n".join(filter(None, [*heads.values(), unwrapped(body), *feet.values()]))


def read(request: Request) -> Records:
    check_size(request.path)
    pages = _read_pages(request.path)
    scanned = [number for number, page in enumerate(pages, 1) if page.is_scanned]
    for number in scanned:
        yield HanmedError(
            f"{request.path}: page {number} is scanned, or has a large picture, and was not read. Run OCR on it first."
        )
    text = _text_of([page.lines for page in pages])
    if text and not (len(scanned) == len(pages) and _is_only_a_stamp(text)):
        yield Document(text, id=request.name, gap=INCOMPLETE if scanned else None)
    elif not scanned:
        raise HanmedError(f"{request.path}: no text layer. If it is scanned, run OCR on it first.")
