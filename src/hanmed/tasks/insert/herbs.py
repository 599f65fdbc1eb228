"""An ingredient's standard name, its processing and its amount."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from hanmed.core.data_files import read_table

_AMOUNT = re.compile(r" ?(\d+(?:\.\d+)?) ?(mg|kg|g|ml|μg|克|毫克|千克|毫升|两|钱|%)(?![a-z])")
_BRACKETS = re.compile(r" ?\(([^()]{1,12})\)")


class Herb(NamedTuple):
    name: str
    processing: str | None


@cache
def _table() -> dict[str, Any]:
    table = read_table(Path(__file__).with_name("herbs.toml"))
    return {
        "before": re.compile("|".join(sorted(table["before"].split(), key=len, reverse=True))),
        "within_brackets": re.compile(f"[{table['within_brackets']}]"),
        "whole": frozenset(table["whole"].split()),
        "names": {other: name for name, others in table["names"].items() for other in others.split()},
    }


@lru_cache(maxsize=8192)
def _herb(wording: str, brackets: str) -> Herb:
    table = _table()
    name, ways = wording, []
    if name not in table["whole"] and name not in table["names"]:
        before = table["before"].match(name)
        if before and len(name) - before.end() > 1 and not name[before.end() :].startswith(("酸", "化")):
            name, ways = name[before.end() :], [before[0]]
        if len(name) > 2 and name.endswith("炭") and name not in table["whole"]:
            name, ways = name[:-1], [*ways, "炒炭"]
    if table["within_brackets"].search(brackets):
        ways.append(brackets)
    return Herb(table["names"].get(name, name), "、".join(dict.fromkeys(ways)) or None)


def attributes_of(text: str, start: int, end: int) -> dict[str, Any]:
    """Of the ingredient at a place in a folded text. Its brackets may lie within the entity or after it."""
    opening = text.find("(", start + 1, end)
    head = end if opening < 0 else opening
    brackets = _BRACKETS.match(text, head)
    herb = _herb(text[start:head].strip(), brackets[1] if brackets else "")
    amount = _AMOUNT.match(text, max(end, brackets.end()) if brackets else end)
    return {
        "name": herb.name.upper(),
        "processing": herb.processing,
        "amount": amount[1] + amount[2] if amount else None,
    }
