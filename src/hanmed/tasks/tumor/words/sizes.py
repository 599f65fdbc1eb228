"""Lesion sizes, however they are spelt."""

import re
import unicodedata

_DIMENSION = re.compile(r"(\d+(?:\.\d+)?)\s*(cm|mm)?")
_ONE = r"\d+(?:\.\d+)?(?: ?(?:cm|mm|厘米|毫米|公分|㎝|㎜))?"
# A size in a view's folded text.
SIZE = re.compile(rf"(?<![\d.]){_ONE}(?: ?[×x*] ?{_ONE})*")


def dimensions(size: str) -> list[tuple[float, str]]:
    """Each number with its unit, which is the last one written where it has none of its own."""
    plain = unicodedata.normalize("NFKC", size).lower()
    plain = "".join(character for character in plain if unicodedata.category(character) != "Cf")
    parts = _DIMENSION.findall(plain.replace("厘米", "cm").replace("公分", "cm").replace("毫米", "mm"))
    last_unit = next((unit for _, unit in reversed(parts) if unit), "")
    return [(float(number), unit or last_unit) for number, unit in parts]


def canonical(size: str) -> str:
    """One spelling for a size: 2.0*3.0CM and 2cm×3cm are both 2cm×3cm."""
    return "×".join(f"{number:g}{unit}" for number, unit in dimensions(size))


def millimetres(size: str) -> list[float]:
    """The dimensions in millimetres, or none if the size has no unit."""
    return [round(number * (10 if unit == "cm" else 1), 3) for number, unit in dimensions(size) if unit]
