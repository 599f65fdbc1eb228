"""PDF files with a text layer."""

import re
from contextlib import closing

import pypdfium2
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

from hanmed.core.document import Document
from hanmed.errors import HanmedError
from hanmed.formats.limits import check_size
from hanmed.formats.request import Records, Request

_STARTS_ITEM = re.compile(r"【|\[|[\u4e00-\u9fff]{2,6}[:：]|\d{1,2}(?:[、．)）]|\.(?!\d))")
_PAGE_NUMBER = re.compile(r"[-—第共页/，, \d]{1,20}")
_FULL_LINE = 0.8
_LEAST_WIDTH = 16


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


def read(request: Request) -> Records:
    check_size(request.path)
    lines: list[str] = []
    try:
        with closing(pypdfium2.PdfDocument(request.path)) as source:
            for number, page in enumerate(source, 1):
                own = [line.strip() for line in page.get_textpage().get_text_range().splitlines() if line.strip()]
                own = own[:-1] if len(own) > 1 and _PAGE_NUMBER.fullmatch(own[-1]) else own
                if not own and any(page.get_objects([FPDF_PAGEOBJ_IMAGE])):
                    raise HanmedError(
                        f"{request.path}: page {number} is scanned, with no text layer. Run OCR on it first."
                    )
                lines += own
    except pypdfium2.PdfiumError:
        raise HanmedError(f"{request.path}: damaged, password-protected or not a PDF file.") from None
    if not lines:
        raise HanmedError(f"{request.path}: no text layer. If it is scanned, run OCR on it first.")
    yield Document(unwrapped(lines), id=request.name)
