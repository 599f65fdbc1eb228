"""Errors and notes as the page says them: in English and Chinese, and without the command's options."""

import re
from functools import cache
from pathlib import Path

from hanmed.core.data_files import read_table
from hanmed.core.schema import Name

_PLACE = re.compile(r"(.*?)(?:, sheet (.*?))?(?:, (line|record) (.*?))?")
_SCRATCH = re.compile(r"^.*?scratch-\d+-\w+[\\/]\w+[\\/]")
_UNKNOWN = "未能完成（详情请切换到 English 查看）。"


@cache
def _catalogue() -> list[tuple[re.Pattern[str], str, str]]:
    table = read_table(Path(__file__).with_suffix(".toml"))
    patterns = (re.escape(start).replace(r"\{\}", "(.*?)").replace("…", ".*") for start in table)
    wordings = ([own, ""] if isinstance(own, str) else own for own in table.values())
    return [(re.compile(f"(?s)(?:(.*?): )?{own}"), zh, en) for own, (zh, en) in zip(patterns, wordings, strict=True)]


def _chinese_place(place: str) -> str:
    match = _PLACE.fullmatch(place)
    assert match
    name, sheet, unit, number = match.groups()
    within = [f"工作表 {sheet}" if sheet else "", f"第 {number} {'行' if unit == 'line' else '条'}" if unit else ""]
    return "，".join(filter(None, [name, *within])) + "："


def said(message: str) -> Name:
    message = _SCRATCH.sub("", message)  # its user knows a file by its own name
    for pattern, zh, en in _catalogue():
        if match := pattern.fullmatch(message):
            place, *values = match.groups()
            english = (f"{place}: " if place else "") + en.format(*values) if en else message
            return Name(english, (_chinese_place(place) if place else "") + zh.format(*values))
    return Name(message, _UNKNOWN)
