"""The lesions that a report's findings describe: where each is, what it looks like, and how large it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hanmed.context.boundaries import Place as Stretch
from hanmed.tasks.tumor.reading.report import Report

_REACH = 14  # from the last site of a list to the word for its look
_JOINT = re.compile(r"(?:[、及和与]|以及)(?:所见|所示|扫及|部分)?")
_NUMBER = r"\d+(?:\.\d+)?"
_SIZE = re.compile(rf"{_NUMBER}(?: ?[cm]m)?(?: ?[×x*] ?{_NUMBER}(?: ?[cm]m)?){{0,2}}(?<=[cm]m)")
_MEASURED = re.compile(r"[^。;\d]{0,24}?(?:大小|[直长]径|最大径|体积|范围|约|截面|[,结节块物])[约为:]{0,2} ?(?=\d)")


class Lesion(NamedTuple):
    sites: list[Stretch]  # the items of a list, if it names any
    look: str
    word: Stretch
    size: Stretch | None


def _listed_before(report: Report, end: int, floor: int) -> list[Stretch]:
    """The last site before `end`, with the items of its list: 胸椎、右侧锁骨及两侧髂骨."""
    items: list[Stretch] = []
    for site in reversed(report.sites_within(floor, end)):
        if not (_JOINT.fullmatch(report.text, site[1], items[0][0]) if items else end - site[1] <= _REACH):
            break
        items.insert(0, site)
    return items


def size_after(report: Report, end: int) -> Stretch | None:
    """That of the lesion whose word ends here."""
    measured = _MEASURED.match(report.text, end - 1)
    is_its_own = measured and not report.sites_within(end, measured.end())
    size = _SIZE.match(report.text, measured.end()) if measured and is_its_own else None
    return size.span() if size else None


def lesions(report: Report, *looks: str) -> Iterator[Lesion]:
    """Those with these looks, which are roles of cues.toml, that are not denied."""
    for look in looks:
        for start, end in report.affirmed(look):
            sites = _listed_before(report, start, report.clauses.around(start, end)[0])
            yield Lesion(sites, look, (start, end), size_after(report, end))
