"""Why a record needs review."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True, slots=True)
class Reason:
    """A stable code, a sentence in English and in Chinese, and the span that it is about, if there is one."""

    code: str
    en: str
    zh: str
    start: int | None = None
    end: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, "en": self.en, "zh": self.zh, "start": self.start, "end": self.end}

    def at(self, start: int, end: int) -> "Reason":
        return replace(self, start=start, end=end)


UNREAD = "unread"  # the status of a record that could not be read

EMPTY = Reason("empty", "The record has no text.", "记录没有文本。")
RTF = Reason("rtf", "The text is RTF. Export it as plain text.", "文本是 RTF 格式，请导出为纯文本。")
GARBLED = Reason("garbled", "The text is garbled. Export it again as UTF-8.", "文本是乱码，请以 UTF-8 重新导出。")
PARTLY_GARBLED = Reason("partly_garbled", "Part of the text is garbled.", "部分文本是乱码。")
NOT_CHINESE = Reason("not_chinese", "The text is neither Chinese nor a known term.", "文本不是中文，也不是已知术语。")
NO_VALUE = Reason(
    "no_value",
    "A text cell holds an error, or a formula without its value. Open the workbook in Excel and save it.",
    "文本单元格是错误值或没有结果的公式，请用 Excel 打开并保存。",
)
INCOMPLETE = Reason(
    "incomplete", "A page, picture or line of the record was not read.", "记录的某页、图片或某行未能读取。"
)
UNREAD_REASONS = (EMPTY, RTF, GARBLED, PARTLY_GARBLED, NOT_CHINESE, NO_VALUE, INCOMPLETE)

CLOSE_CALL = Reason("close_call", "The model is unsure whether this is an entity.", "模型不确定此处是否为实体。")
