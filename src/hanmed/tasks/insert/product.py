"""What an insert says of its product, as it is written."""

import re
from collections.abc import Iterator

from hanmed.context.reading import Reading
from hanmed.core.schema import Record
from hanmed.core.task import Quote

_APPROVAL = re.compile(r"国药[准试]字 ?[a-z]{1,2} ?\d{8}|(?:进口药品注册证号|注册证号):? ?[a-z]{1,2} ?\d{8}")
_GENERIC_NAME = re.compile(r"通用名称?:? ?")
_A_NAME = re.compile(r"[^ ,。;:【]+?(?=[ ,。;【]|$|商品名|英文名|汉语拼音|拼音)")
_TITLE = re.compile(r"([^ ,。;:【]{2,24}?) ?说明书")
_A_MAKER = re.compile(r"(?:企业名称:? ?)?([^ ,。;:【]+?)(?=[ ,。;【]|$|生产地址|地址)")


def _bodies(reading: Reading) -> Iterator[tuple[str, str | None, int, int]]:
    """Each section's heading, kind, start and end."""
    sections, text = reading.sections, reading.text
    for section, end in zip(sections, [*(own.start for own in sections[1:]), len(text)], strict=True):
        body = text[section.body : end]
        start = section.body + len(body) - len(body.lstrip())
        yield section.heading, section.kind, start, max(start, section.body + len(body.rstrip()))


def name_of(reading: Reading) -> tuple[int, int] | None:
    """Where its generic name stands."""
    text = reading.text
    starts = [generic.end()] if (generic := _GENERIC_NAME.search(text)) else []
    starts += (start for _, kind, start, end in _bodies(reading) if kind == "name" and start < end)
    for start in starts:
        if name := _A_NAME.match(text, start + text.startswith("】", start)):
            return name.span()
    return title.span(1) if (title := _TITLE.match(text)) else None


def product_of(reading: Reading, quote: Quote) -> Record:
    sections: dict[str, str] = {}
    of_kind: dict[str | None, tuple[int, int]] = {}
    for heading, kind, start, end in _bodies(reading):
        if heading and start < end:
            sections[heading] = "\n".join(filter(None, [sections.get(heading), quote(start, end)]))
            of_kind.setdefault(kind, (start, end))
    name, approval = name_of(reading), _APPROVAL.search(reading.text)
    maker = _A_MAKER.match(reading.text, *of_kind["maker"]) if "maker" in of_kind else None
    return Record(
        name=quote(*name) if name else None,
        approval_number=re.sub(r"\s|.*号:?", "", approval[0]).upper() if approval else None,
        maker=quote(*maker.span(1)) if maker else None,
        **{
            key: quote(*of_kind[key]) if key in of_kind else None
            for key in ("specification", "dosage", "storage", "shelf_life")
        },
        sections=sections,
    )
