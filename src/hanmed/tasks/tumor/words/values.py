"""The value in the text of a grade, a TNM, a stage, a count, a verdict, a biomarker or a date."""

import re
from datetime import date

from hanmed.tasks.tumor.words.kinds import in_ascii

_LEVELS = {
    "高": 1,
    "中": 2,
    "低": 3,
    "差": 3,
    "未": 4,
    "i": 1,
    "ii": 2,
    "iii": 3,
    "iv": 4,
    "一": 1,
    "二": 2,
    "三": 3,
    "四": 4,
}
_GRADE = re.compile(r"iv|i{1,3}|[1-4一二三四]")
_SCORE = re.compile(r"\d ?分(?![化级])")
TNM = re.compile(
    r"(?<![a-z])(?P<prefix>[yr]{0,2}[pcu]?) ?t ?(?P<t>(?:\(m\))?(?:is|[0-4x][a-d]?\d?|a)(?:mi)?(?:\(m\))?)"
    r"[ ,、]{0,2}[pc]?n ?(?P<n>[0-3xo][a-c]?)(?:\((?:sn|i[-+]|[\d/]+)\))?"
    r"(?:[ ,、]{0,2}[pc]?m{1,2} ?(?P<m>[01xo](?:[a-c](?![a-hj-uw-z]))?))?"
)
_STAGE = re.compile(r"(iv|i{1,3}|[0-4一二三四])[ -]?([a-c](?![a-z]))? ?([12])?")
_DIGITS = {"两": 2, **dict(zip("一二三四五六七八九十", range(1, 11), strict=True))}
_DUKES = re.compile("dukes|[a-d][12]?期")
_ROMAN = {"0": "0", **dict(zip("1234一二三四", ["I", "II", "III", "IV"] * 2, strict=True))}
NODE_RATIO = re.compile(r"(?<![\d./])(\d{1,3}) ?[枚个+]? ?/ ?(\d{1,3})(?![\d./])")
_DENIED = re.compile(r"未|无|阴性|\(-\)|:-|净|不见|没有|否|m0")
_MARKER = re.compile(r"([a-z\dαβκλ][a-z\dαβκλ./\- ]*?[a-z\dαβκλ]|[a-z])(?=[^a-z\dαβκλ./\- ]|[- ]+$|[- ]+\d?\+|$)(.*)")
_A_VARIANT = re.compile(r"(?<=[A-Z]{3})(?:\d{2}(?:DEL|INS)?|(?:\d{2})?[A-Z]\d{2,3}[A-Z])$")  # EGFR 19del, KRAS G12D
_MARKER_NAMES = {"CERBB2": "HER2", "CERB2": "HER2", "HER2/NEU": "HER2", "KI67": "Ki67", "MIB1": "Ki67", "PDL1": "PD-L1"}
_DATE = re.compile(r"((?:19|20)\d\d)(?: ?[-/.年] ?(\d\d?)(?: ?[-/.月] ?(\d\d?))?|(\d\d)(\d\d))?")


def grade(text: str) -> int | None:
    """Of a range, the higher. 高级别 and a Gleason score are no such grade."""
    text = in_ascii(text)
    if "级别" in text or "gleason" in text or _SCORE.search(text):
        return None
    if "分化" in text or text.endswith("分"):
        return max((_LEVELS[character] for character in text if character in "高中低差未"), default=None)
    return max((_LEVELS.get(number) or int(number) for number in _GRADE.findall(text)), default=None)


def tnm(text: str) -> str | None:
    """As it is written, in its usual case and without spaces."""
    if match := TNM.search(text):
        prefix, tumour, nodes, spread = (part.replace("o", "0") for part in match.groups(""))
        return f"{prefix}T{tumour}N{nodes}" + (f"M{spread}" if spread else "")
    match = re.fullmatch(r"((?:y?[pc])?)t(is|[0-4][a-d]?)", text.replace(" ", ""))
    return f"{match[1]}T{match[2]}" if match else None


def stage(text: str) -> str | None:
    if not (match := _STAGE.search(in_ascii(text))) or _DUKES.match(text):
        return None
    number, letter, digit = match.groups("")
    return (_ROMAN.get(number) or number.upper()) + letter.upper() + (digit if letter else "")


def node_count(text: str) -> tuple[int | None, int] | None:
    """The positive nodes, if it says, and the examined ones."""
    if match := NODE_RATIO.search(text):
        return (int(match[1]), int(match[2])) if int(match[1]) <= int(match[2]) else None
    if match := re.search(r"\d{1,3}", text):
        return None, int(match[0])
    if not (match := re.match("(?:([二三四五六七八九])?(十))?([一二两三四五六七八九])?[枚个]", text)):
        return None
    tens, ten, units = (_DIGITS.get(own or "", 0) for own in match.groups())
    return (None, (tens or 1) * ten + units) if ten or units else None


def is_present(text: str) -> bool:
    """Whether a statement on a margin or an invasion finds it."""
    return not _DENIED.search(text)


def biomarker(text: str) -> tuple[str, str] | None:
    """Its name, and its percentage, score or sign."""
    if not (match := _MARKER.match(text.strip(" ("))):
        return None
    name, rest = re.sub("[- ]", "", match[1]).upper(), match[2].strip(" ")
    if "突变" in rest or "野生" in rest or "融合" in rest or "重排" in rest:
        name = _A_VARIANT.sub("", name)
        result = "wild" if re.search("野生|未|无|阴性", rest) else "mutant"
    elif share := re.search(r"(\d+)%?(?: ?[-~] ?(\d+))?%", rest):
        result = f"{share[1]}-{share[2]}%" if share[2] else f"{share[1]}%"
    elif re.search(r"±|\+/-|-/\+", rest):
        result = "+/-"
    elif score := re.search(r"([1-3])\+|(\+{2,4})", rest):
        result = f"{score[1] or min(len(score[2]), 3)}+"
    else:
        result = "+" if "+" in rest or not re.search(r"[-0]|阴性|缺失|未|无", rest) else "-"
    return (_MARKER_NAMES.get(name, name), result) if rest else None


def date_of(text: str) -> str | None:
    """To the day, month or year that it gives."""
    if not (match := _DATE.search(text)):
        return None
    year, month, day = int(match[1]), int(match[2] or match[4] or 0), int(match[3] or match[5] or 0)
    try:
        return date(year, month or 1, day or 1).isoformat()[: 10 if day else 7 if month else 4]
    except ValueError:
        return str(year)
