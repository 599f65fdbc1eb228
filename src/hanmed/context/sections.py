"""The sections of a record, by the headings of sections.toml."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from hanmed.context.rules import table
from hanmed.core.lexicon import Lexicon, spellings

_BRACKETED = re.compile(r"【([^【】]{1,16})】:?|\[([\u4e00-\u9fff]{2,10})\]:?")
_OF_REPORTS = ("family", "request", "findings", "diagnosis", "of_notes")
_AFTER_A_HEADING = re.compile(r" ?:| (?=\S)")


class Section(NamedTuple):
    start: int  # of its heading
    body: int
    heading: str
    kind: str | None


@cache
def _headings() -> Lexicon[str]:
    kinds = table("sections").items()
    return Lexicon({word: kind for kind, patterns in kinds for own in patterns.split() for word in spellings(own)})


def kind_of_heading(heading: str) -> str | None:
    return next((kind for *_, kind in _headings().find(heading)), None)


@lru_cache(maxsize=256)
def kind_of_column(heading: str) -> str | None:
    """That of a table's heading which is wholly the heading of an insert's section."""
    found = [kind for start, end, kind in _headings().find(heading) if end - start == len(heading)]
    return found[0] if found and found[0] not in _OF_REPORTS else None


def find_sections(text: str) -> list[Section]:
    """In text order, the first without a heading. Before a colon, only known words are a heading."""
    found = [Section(0, 0, "", None)]
    for match in _BRACKETED.finditer(text) if "【" in text or "[" in text else ():
        found.append(Section(*match.span(), match[1] or match[2], kind_of_heading(match[1] or match[2])))
    for start, end, kind in _headings().find(text) if ":" in text or " " in text else ():
        closing = _AFTER_A_HEADING.match(text, end)
        if (
            closing
            and (":" in closing[0] or start == 0 or text[start - 1] in " 。")
            and text[start - 1 : start] != "】"
        ):
            found.append(Section(start, closing.end(), text[start:end], kind))
    return sorted(found, key=lambda section: section[:2])
