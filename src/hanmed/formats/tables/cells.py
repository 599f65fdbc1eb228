"""What a cell of a hospital's table is: a heading, an id, a date or medical text."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from hanmed.formats.tables.sheet import HAN


class Kind(Enum):
    """What a heading says of its column."""

    CERTAIN_TEXT = auto()
    TEXT = auto()
    FINDINGS = auto()
    IMPRESSION = auto()
    PERSON = auto()  # it tells one patient or report from another
    OTHER = auto()


TEXT_KINDS = (Kind.CERTAIN_TEXT, Kind.TEXT, Kind.FINDINGS, Kind.IMPRESSION)
# The first that matches. What a clinician expected (临床诊断) is not what the report found.
_KINDS = {
    Kind.CERTAIN_TEXT: "text|原文",
    Kind.TEXT: "report|文本|正文|说明书|(检查|病理|影像)?报告(内容|文本|正文)?|病历内容",
    Kind.OTHER: (
        "(临床|门诊|入院|初步|术前|申请|送检)(?!病理).{0,2}(诊断|意见|印象)|(检查|申请)(目的|原因)"
        "|.{0,4}(性别|年龄|科室|科别|病区|病房|床号|医[生师院]|日期|时间|[地住]址|电话|民族|职业|籍贯|单位|状态|费用|金额)"
        "|(检查|送检|取材|扫描|标本|手术|操作)(部位|项目|方法|方式|技术|类型|类别|名称)|设备.{0,2}|阴?阳性率?|(报告|审核|登记|录入)[人者员]"
        "|sex|gender|age|date|time|department|ward|doctor|address|phone"
    ),
    Kind.PERSON: (
        "(患者|病人)?姓名|患者|病人|[\\w-]{0,6}(?<![信型文批])号码?|身份证"
        "|.{0,8}(?<![a-z]{2})id|(patient_?)?name|patient(_?id)?|no\\.?"
    ),
    Kind.FINDINGS: (
        "findings?|(jc|yx|cs|jx|ry)sj"
        "|(?!上次|前次|既往|历史).{0,4}(所见|影像表现|影像学表现|(检查|影像|超声|镜下|大体)描述)"
    ),
    Kind.IMPRESSION: (
        "impression|conclusion|diagnosis|dx|zdyj|(jc|bl|yx|cs)(jg|jl|zd)|(检查|报告|病理|影像|超声|内镜|诊断)结果"
        "|(?!出院|上次|前次|既往|历史|[待未无不已]|.*[无未待])[^\\d]{0,4}(意见|结论|印象|提示|诊断)[1-9]?"
    ),
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_SIMPLIFIED = str.maketrans(
    "檢見診斷報內結論現歷號別齡時間臨醫師鏡體聲驗", "检见诊断报内结论现历号别龄时间临医师镜体声验"
)
_ORNAMENT = re.compile(r"\([^()]*\)$|^[*【\[]+|[:*】\]]+$")
_LIKE_A_HEADING = re.compile(
    r"[a-z_][a-z_ .-]*\d{0,2}"
    r"|\D{0,9}(?:[号码名称期型别类级述容果注位况息史目录次量值格份分法象小]|说明|主治|方式|意见|诊断|症状|适应症|禁忌|事项|反应)\d?"
)
_SENTENCE = re.compile(HAN.pattern + "[，。；,;]")
_FINDING = re.compile(
    "[癌瘤炎肿疡疝]|恶[性变]|良性|未见|异常|转移|占位|结[节石核]|息肉|增[生厚大多]|术后|疗后|骨折|积液|[钙硬]化|梗[死阻塞]|[贫出]血|感染|复发"
    f"|.[^疾][病症](?![人区房床案历理员号])|高血压|(?i:{HAN.pattern}(?:ca|mt)|(?<![a-z])(?:hcc|n?sclc|npc|aml|dlbcl|rads))(?![A-Za-z])"
)
_OF_A_HOSPITAL = re.compile(
    r"[^，。；,;]*(?:[科室部组]|病[区房]|中心|医院|门诊|[单表册]|登记|导出|汇总)[\d一二三四五六七八九十]*[区组]?\)?"
)
_NAME = re.compile(
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范廖贾夏韦付"
    f"邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤高金石白]{HAN.pattern}{{1,2}}"
)
_VALUE = re.compile(r"[\d./: -]+|\d{2,4}年.{0,12}")
_ID = re.compile(r"[A-Za-z_-]{0,6}\d[\w-]*", re.ASCII)


def plain(cell: object) -> str:
    return "".join(unicodedata.normalize("NFKC", str(cell)).lower().split())


def heading_key(cell: object) -> str:
    """A heading as it is compared: whatever its width, case, spaces or closing colon."""
    return plain(cell).rstrip(":")


@lru_cache(maxsize=4096)
def _kind_of_short(heading: str) -> Kind | None:
    bare = _ORNAMENT.sub("", heading_key(heading)).translate(_SIMPLIFIED)
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(bare)), None)


def kind_of(cell: object) -> Kind | None:
    return _kind_of_short(cell) if isinstance(cell, str) and len(cell) < 40 else None


def is_prose(cell: object) -> bool:
    return isinstance(cell, str) and (bool(_SENTENCE.search(cell)) or len(HAN.findall(cell[:200])) >= 25)


def is_medical(cell: object) -> bool:
    """Whether it states a finding, however briefly. The name of a ward or of a form does not."""
    return isinstance(cell, str) and bool(_FINDING.search(cell)) and not _OF_A_HOSPITAL.fullmatch(cell.strip())


def states_a_finding(line: str) -> bool:
    """For a line of a page's header or footer, in which a cancer hospital's name is none."""
    return is_medical(re.sub(r".*(?:医院|中心)|\S*(?:科|报告单?)(?!\S)", "", line))


def is_a_name(cell: object) -> bool:
    return isinstance(cell, str) and bool(_NAME.fullmatch(cell.strip())) and not is_like_a_heading(cell)


def is_value(cell: object) -> bool:
    """A number, a date or an id."""
    return not isinstance(cell, str) or bool(_VALUE.fullmatch(own := cell.strip()) or _ID.fullmatch(own))


def is_like_a_heading(cell: object) -> bool:
    if kind_of(cell):
        return True
    return isinstance(cell, str) and len(cell) < 40 and bool(_LIKE_A_HEADING.fullmatch(_ORNAMENT.sub("", plain(cell))))


def names_text(cells: Sequence[object]) -> bool:
    """Whether a row is a header with a heading that hospitals give to their text."""
    return any(kind_of(cell) in TEXT_KINDS for cell in cells) and not any(map(is_prose, cells))
