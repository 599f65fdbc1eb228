"""Takes out what exporting systems add to a text: markup, wraps, and spaces between its characters."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanmed.core.breaks import LINE_END, wraps

Edit = tuple[int, int, str]  # a span, and the character that replaces it, or none

_BLOCKS = "br|p|div|li|[ou]l|d[dlt]|h[1-6r]|t(?:able|body|head|foot|r)|caption|section|blockquote|pre|center"
_INLINE = "a|b|i|u|s|em|strong|span|font|su[bp]|small|big|mark|label|ins|html|body|head|meta|link|img|col|\\w+:\\w+"
_ATTRIBUTES = r"(?:\s[^<>]{0,2000})?/?>"
# Only HTML's own tags: in 直径<5mm,CT值>20, what stands between the signs is the report.
_MARKUP = re.compile(
    r"<(style|script)\b[^<>]*>[^<]*</\1>|<!--[^<>]*-->|<[!?](?:doctype|xml)[^<>]*>"
    rf"|</?(?:{_INLINE}){_ATTRIBUTES}|(?P<cell></?t[dh]{_ATTRIBUTES})|(?P<block></?(?:{_BLOCKS}){_ATTRIBUTES}(?:\s*</?(?:{_BLOCKS}){_ATTRIBUTES})*\s*)"
    # A line end as HL7, Excel and database dumps escape it.
    r"|(?P<escape>\\\.br\\|_x000[ad]_(?:\n|_x000a_)?|(?-i:\\r\\n|\\n(?![a-z]{2})))",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"&(?:amp;){0,2}(?:[a-z]{2,8}\d{0,2}|#\d{1,7}|#x[\da-f]{1,6});", re.IGNORECASE)
_HAN = "[\u3400-\u9fff]"
_LONE_HAN = re.compile(rf"{_HAN}(?<!\S.)[ \u3000\xa0]")
# Some systems space only the Chinese characters, and leave a number or an abbreviation whole.
_TOKEN = r"(?:[!-~×]++|\S)(?!\S)"
_SPACED_RUN = re.compile(rf"(?<!\S){_TOKEN}(?:[ \u3000\xa0]{{1,2}}{_TOKEN})++")
_SPACE = re.compile(r"\s")
_MAY_BE_NOISE = re.compile(r"[\s<&\\_]")
_LINE_END = re.compile(LINE_END)


class Cleaned(NamedTuple):
    """A text without its noise, and the span of the original that each character stands for."""

    text: str
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


def _references(text: str) -> Iterator[Edit]:
    for match in _REFERENCE.finditer(text) if "&" in text else ():
        reference = match[0].lower().replace("amp;", "", match[0].count(";") - 1)
        if len(character := html.unescape(reference)) == 1:
            yield *match.span(), character


def _markup(text: str) -> Iterator[Edit]:
    for match in _MARKUP.finditer(text) if "<" in text or "\\" in text or "_" in text else ():
        yield *match.span(), "\t" if match["cell"] else "\n" if match["block"] or match["escape"] else ""


def _spacing(text: str) -> Iterator[Edit]:
    runs = list(_SPACED_RUN.finditer(text)) if _LONE_HAN.search(text) else []
    chinese = [run for run in runs if len(re.findall(_HAN, run[0])) > 1]
    # Elsewhere, the spaces of "150 mg d1" are the writer's own.
    is_all_spaced = 2 * sum(len(run[0]) for run in chinese) > len(text)
    for run in runs if is_all_spaced else chinese:
        yield from ((*space.span(), "") for space in _SPACE.finditer(text, *run.span()))


def _edited(cleaned: Cleaned | None, text: str, edits: Iterable[Edit]) -> Cleaned | None:
    if not (edits := list(edits)):
        return cleaned
    starts = cleaned.starts if cleaned else np.arange(len(text))
    ends = cleaned.ends if cleaned else starts + 1
    keep, done = np.ones(len(text), dtype=bool), 0
    parts: list[str] = []
    for start, end, replacement in edits:
        parts += text[done:start], replacement
        keep[start + len(replacement) : end] = False
        ends[start], done = ends[end - 1], end
    return Cleaned("".join([*parts, text[done:]]), starts[keep], ends[keep])


def without_noise(text: str, fold: Callable[[str], str]) -> Cleaned | None:
    """None if the text has no noise. `fold` gives characters their plain forms."""

    def wrapping(text: str) -> Iterable[Edit]:
        return ((start, end, "") for start, end in wraps(text, fold)) if _LINE_END.search(text) else ()

    cleaned = None
    if _MAY_BE_NOISE.search(text):
        for find in (_references, _markup, _spacing, wrapping):
            current = cleaned.text if cleaned else text
            cleaned = _edited(cleaned, current, find(current))
    return cleaned


def as_value(text: str) -> str:
    """An entity's text as it would stand in a clean record: on one line, without markup or spacing."""
    if not _MAY_BE_NOISE.search(text):
        return text
    plain = text
    for find in (_references, _markup):
        plain = cleaned.text if (cleaned := _edited(None, plain, find(plain))) else plain
    plain = "".join(line.strip() for line in _LINE_END.split(plain))
    is_spaced = all(len(token) == 1 for token in plain.split()) or any(_spacing(plain))
    return ("".join(plain.split()) if is_spaced else plain) or text
