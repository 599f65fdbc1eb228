"""Finds the words that name a tumour, by its kind or in general."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from hanmed.core.lexicon import Lexicon
from hanmed.tasks.tumor.words import cues, kinds
from hanmed.tasks.tumor.words.kinds import CARCINOMA, UNSPECIFIED, Kind, kind_of
from hanmed.tasks.tumor.words.places import site_words

_LATIN = re.compile("[a-z]")
_RANGE = re.compile(r"i ?[-~] ?i|[12] ?[-~] ?[12]")
_ONLY_GRADE_TWO = re.compile(r"[ ,(]{1,2}cin ?(?:ii|2|Ⅱ)级?[),。]")
_GOES_ON_A_NUMERAL = re.compile(r"[a-z]|[-~]?\d{2}|[(:]? ?[-+]")
_BEFORE_AN_ABBREVIATION = re.compile(r"(?:诊断|确诊|考虑|符合|提示|病理)[为示:]{0,2}[^。;]{0,8}$|^.{0,12}$")
_STAGE_OR_SUBTYPE = re.compile(r"(?:i{1,3}|iv)[ab]?期|m\d")
_QUALIFIER = re.compile(r"[ ,(:]{0,2}([^,。;():伴并]{2,14}?)(?=[,。;():伴并]|[化放]疗|术后|[iv]+[ab]?期|$)")
_NO_PART_OF_A_SUBTYPE = re.compile('[“”"]|[亚类]?型$|为主.*|who|分级|经典型')
_HEADS = ("霍奇金淋巴瘤", "淋巴瘤", "白血病", "细胞癌", "癌")
_NEEDS_ITS_TYPE = ("肠腺癌", "胃腺癌", "胃黏液腺癌")  # 肠型腺癌 is a kind, and 结肠腺癌 only a site's


class Term(NamedTuple):
    start: int
    end: int
    kind: Kind
    is_general: bool = False  # 癌 or 恶性肿瘤, which names no histology

    def kind_in(self, organ: str | None) -> Kind:
        """A papillary carcinoma has another code in the thyroid."""
        code = None if self.is_general else self.kind.by_organ.get(organ or "")
        return kind_of(code) if code else self.kind


@cache
def _lexicon() -> Lexicon[tuple[Kind, bool]]:
    return Lexicon(kinds.words(), overlapping=True)


def _offsets(text: str) -> list[int]:
    """For each character of the text as the vocabulary spells it, its place in the text."""
    offsets: list[int] = []
    done = 0
    for match in kinds.CHANGES_LENGTH.finditer(text):
        offsets += [*range(done, match.start()), *[match.start()] * len(kinds.spelt(match[0]))]
        done = match.end()
    return [*offsets, *range(done, len(text))]


def _is_a_word(text: str, term: Term, *, is_ambiguous: bool) -> bool:
    start, end, kind, _ = term
    written = text[start:end]
    if _LATIN.match(written) and _LATIN.match(text[start - 1 : start]):
        return False
    if _LATIN.match(written[-1]) and _LATIN.match(text, end):
        return bool(_STAGE_OR_SUBTYPE.match(text, end)) and len(written) > 2 and not written.endswith("i")
    if kind.code == "8077/2" and (_RANGE.search(written) or _ONLY_GRADE_TWO.match(text, end)):
        return False
    if written == "淋巴癌" and text.endswith(("转移", "转移性"), 0, start):  # as people say it of nodes
        return False
    if is_ambiguous or (written.isascii() and len(written) < 4):
        is_marker = _GOES_ON_A_NUMERAL.match(text, end) and not text.startswith("-m", end)
        follows_a_number = text[start - 1 : start].isdigit() or text[max(start - 2, 0) : start].rstrip()[-1:].isdigit()
        return not (is_marker or follows_a_number) and (
            not is_ambiguous or bool(_BEFORE_AN_ABBREVIATION.search(text, max(start - 16, 0), start))
        )
    return " " not in written.strip(" ") or written.isascii() or not written.split(" ")[0].endswith(("癌", "瘤"))


def _starts_inside_a_site(text: str, term: Term) -> bool:
    """甲状腺|淋巴瘤 is no 腺淋巴瘤, but 股骨肉瘤 is a 骨肉瘤 and 肝胆管细胞癌 a 胆管细胞癌."""
    first = max(term.start - 6, 0)
    if not any(w.start < term.start - first < w.end for w in site_words(text[first : term.start + 4])):
        return False
    return not (text.startswith(("骨", "神经"), term.start) or (term.kind.topography and term.end - term.start > 3))


def _named_kinds(text: str) -> Iterator[Term]:
    spelt = kinds.spelt(text)
    if not (found := _lexicon().find(spelt)):
        return
    offsets = _offsets(text) if kinds.CHANGES_LENGTH.search(text) else range(len(text))
    reached = 0
    for start, end, (kind, is_ambiguous) in sorted(found, key=lambda word: (word[0], -word[1])):
        term = Term(offsets[start], offsets[end - 1] + 1, kind)
        if term.start < reached or (spelt[start:end] in _NEEDS_ITS_TYPE and "型" not in text[term.start : term.end]):
            continue
        if _is_a_word(text, term, is_ambiguous=is_ambiguous) and not _starts_inside_a_site(text, term):
            reached = term.end
            yield term


def _made_malignant(text: str, term: Term) -> Term:
    """恶性 makes a benign kind malignant. One that has turned (癌变) is a cancer of no stated kind."""
    if term.kind.behaviour >= 2:
        return term
    for word in ("恶性", "间变性"):
        if text.endswith(word, 0, term.start):
            return Term(term.start - len(word), term.end, kind_of(term.kind.code[:-1] + "3"))
    has_turned = text.startswith(("恶变", "癌变", "伴恶变"), term.end)
    return Term(term.start, term.end, kind_of(UNSPECIFIED), is_general=True) if has_turned else term


def _with_its_subtype(text: str, term: Term) -> Term:
    """The kind that a qualifier after the name makes of it: 急性髓系白血病(M3), 浸润性癌,非特殊类型."""
    if not (after := _QUALIFIER.match(text, term.end)):
        return term
    name = kinds.spelt(text[term.start : term.end])
    qualifier = kinds.spelt(_NO_PART_OF_A_SUBTYPE.sub("", after[1]))
    spelt_out = kinds.spelt(term.kind.name or "")
    heads = [
        name,
        *(head for head in _HEADS if spelt_out.endswith(head) and ("癌" not in head or term.kind.exactness < 4)),
    ]
    for word in (name + qualifier, *(qualifier + head for head in heads)) if qualifier else ():
        kind, _ = kinds.words().get(word, (None, False))
        if kind and kind.behaviour == term.kind.behaviour and kind.exactness >= term.kind.exactness:
            return term._replace(kind=kind)
    return term


def find_terms(text: str) -> list[Term]:
    """In text order."""
    terms = [_with_its_subtype(text, _made_malignant(text, term)) for term in _named_kinds(text)]
    named = {at for term in terms for at in range(term.start, term.end)}
    for match in cues.pattern("cancer").finditer(text):
        if named.isdisjoint(range(*match.span())):
            terms.append(Term(*match.span(), kind_of(UNSPECIFIED if match[0][0] in "恶肿m" else CARCINOMA), True))
    return sorted(terms, key=lambda term: term.start)
