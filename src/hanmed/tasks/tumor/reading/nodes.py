"""Adds up the lymph nodes that a pathologist counted, each node once."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hanmed.context.boundaries import Place as Stretch
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.words import values

_NODES = re.compile("淋巴结|(?<![a-z])ln")
# 1/2 is also a share of a wall or a lumen, and 5/10 a count of mitoses.
_NO_COUNT_AFTER = re.compile(r" ?(?:[肌周圈层处段管]|hpf|高倍|个?hp|[cm]m)")
_NO_COUNT_BEFORE = re.compile(r"(?:[<>≥≤占约近达上中下内外]|超过|大于|小于|[壁层腔]的?|[a-z]{2}(?<!ln))$")
_BARE = re.compile(r"(?:淋巴结共?|[站组]”?\()((?:\d{1,2}|[一二两三四五六七八九十]{1,3})[枚个])(?!/)")
_JUDGED = re.compile("未查?见(?:癌|转移|肿瘤)|见(?:癌|转移)|阴性")
_SOME_POSITIVE = re.compile(r"[^。;/\d]{0,10}?(\d+)[枚个][^,。;/\d未无]{0,6}(?:癌|转移|阳性)")
_ALL_POSITIVE = re.compile(r"[^。;/\d未无]{0,6}?(?:均|全部)[^,。;未无]{0,4}(?:癌|转移)")
_NONE_POSITIVE = re.compile(r"[^。;]{0,120}?(?:未查?见|无|阴性|\(-\)|反应性|慢性炎)")
_TOTAL = re.compile(r"(?:共计?|总计|总共|合计|总数)[^。;/]{0,8}$")
_BREAKS_DOWN = re.compile("[枚个阳性癌转移,)]{0,6}(?:[(:]|其中|包括|分别)")


class _Count(NamedTuple):
    start: int
    end: int
    positive: int | None
    examined: int


def stated_counts(report: Report) -> Iterator[Stretch]:
    """Each 3/12 that counts nodes, and each 淋巴结12枚 that a pathologist judges."""
    text = report.text
    for match in values.NODE_RATIO.finditer(text) if "/" in text else ():
        start, end = match.span()
        first, last = (
            max(text.rfind("。", max(start - 200, 0), start), start - 200, 0),
            report.sentences.around(start, end)[1],
        )
        is_a_share = _NO_COUNT_AFTER.match(text, end) or _NO_COUNT_BEFORE.search(text, max(start - 3, 0), start)
        if _NODES.search(text, first, min(last, end + 40)) and not is_a_share and int(match[1]) <= int(match[2]):
            yield start, end
    for match in _BARE.finditer(text) if "淋巴结" in text else ():
        first, last = report.sentences.around(*match.span())
        if _NODES.search(text, first, last) and _JUDGED.search(text, match.end(), last):
            yield match.span(1)


def _positive_among(count: _Count, report: Report) -> int | None:
    """Of 淋巴结13枚, by the words after it."""
    if some := _SOME_POSITIVE.match(report.text, count.end):
        return int(some[1])
    if _ALL_POSITIVE.match(report.text, count.end):
        return count.examined
    if _NONE_POSITIVE.match(report.text, count.end) or not report.assertion(count.start, count.end).holds:
        return 0
    return 1 if count.examined == 1 and report.says("metastasis", count.end, count.end + 10) else None


def _counts(report: Report, places: Sequence[Stretch]) -> Iterator[_Count]:
    read = ((place, values.node_count(report.text[place[0] : place[1]])) for place in places)
    counts = [_Count(*place, *numbers) for place, numbers in read if numbers]
    done = 0
    for number, count in enumerate(counts):
        if count.positive is not None:
            yield count
        elif count.start >= done:
            later = (own for own in counts[number + 1 : number + 3] if own.start - count.end < 30)
            is_repeated = any(own.positive is not None and own.examined == count.examined for own in later)
            if some := _SOME_POSITIVE.match(report.text, count.end):  # whose own number is no count
                done = some.end()
            if not is_repeated:
                yield count._replace(positive=_positive_among(count, report))


def _sum(counts: Sequence[_Count]) -> tuple[int, int]:
    return sum(count.positive or 0 for count in counts), sum(count.examined for count in counts)


def totals(report: Report, places: Sequence[Stretch]) -> tuple[int | None, int | None]:
    """The positive and the examined nodes, from the places of the counts. A total stands for its groups."""
    # A history may quote its pathology twice.
    counts = list({report.text[max(own.start - 14, 0) : own.end]: own for own in _counts(report, places)}.values())
    if not counts or any(count.positive is None for count in counts):
        return None, None
    kept: list[_Count] = []
    at = 0
    while at < len(counts):
        count, rest = counts[at], counts[at + 1 : at + 40]
        is_called_a_total = _TOTAL.search(report.text, max(count.start - 12, 0), count.start)
        if len(kept) > 1 and _sum(kept) == _sum([count]) and (is_called_a_total or count.examined > 9):
            kept = []
        elif rest and (
            _BREAKS_DOWN.match(report.text, count.end, rest[0].start) or (count.positive and count.examined > 9)
        ):
            at += next((size for size in range(2, len(rest) + 1) if _sum(rest[:size]) == _sum([count])), 0)
        kept.append(count)
        at += 1
    return _sum(kept)
