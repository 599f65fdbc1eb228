"""Dates, however Chinese spreadsheets spell them."""

import re
import unicodedata
from datetime import date, datetime, timedelta

_DIGITS = str.maketrans("〇零○一二三四五六七八九", "000123456789")
_YEAR_FIRST = re.compile(r"(\d{4}|\d\d(?=年)) ?[-/.年] ?(\d\d?) ?(?:[-/.月] ?(?:(\d\d?)(?!\d)|$)|$)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[ T]?\d{4,6}|[ T].*|\.0)?$")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)")
_SERIAL = re.compile(r"[2-6]\d{4}(?:\.\d+)?$")  # Excel's day numbers, from 1954 on


def _in_digits(text: str) -> str:
    """二〇二四年三月二十五日 as 2024年3月25日."""
    tens = re.compile(r"(\d?)十(\d?)")
    return tens.sub(lambda match: f"{match[1] or 1}{match[2] or 0}", text.translate(_DIGITS))


def read_date(cell: object) -> date | None:
    """None if it is no date, or could be two: 03/04/2024. A month without a day is its first."""
    if isinstance(cell, date):
        return cell.date() if isinstance(cell, datetime) else cell
    text = _in_digits(unicodedata.normalize("NFKC", str(cell)).strip())
    try:
        if _SERIAL.match(text):
            return date(1899, 12, 30) + timedelta(days=int(float(text)))
        if match := _COMPACT.match(text) or _YEAR_FIRST.match(text):
            year = int(match[1]) if len(match[1]) == 4 else datetime.strptime(match[1], "%y").year
            return date(year, int(match[2]), int(match[3] or 1))
        if match := _YEAR_LAST.match(text):
            month, day = sorted(map(int, match.groups()[:2]))
            return date(int(match[3]), month, day) if day > 12 or day == month else None
    except ValueError:
        return None
    return None
