"""The rule `lists`: adds the items of an insert's lists and warnings that the tagger missed."""

import re
from collections.abc import Iterator, Sequence

from hanmed.context.reading import Reading
from hanmed.core.lexicon import Lexicon
from hanmed.core.row import KNOWN, Row
from hanmed.core.spans import Span
from hanmed.tasks.insert.schema import KINDS

_WORD = r"[\u4e00-\u9fffa-zαβ\-]"
_ITEM = re.compile(rf"(?:(?![及和或与等者]|患者|病人){_WORD}){{2,9}}")
_IS_PROSE = re.compile(
    "[可应的用如见有为停者时后在若则需须宜均但并本该例请于者其也较是以]|[一二三四]般|严重|少数|个别|尚|注意|治疗|系统|药|包括|出现|发生|引起"
)
_ENDS_AN_ITEM = re.compile("[、,。;)及和或等者 ]|患者|病人|$")
_BEFORE_AN_ITEM = re.compile(rf"(?:(?<=[、,:(及和或】])|(?<=见)|(?<=出现))({_ITEM.pattern})[、,及和或]$")
_NAME = rf"(?:(?![与和或及等的用服]|本[品药]|其|同时){_WORD})"
_OF_A_CLASS = "(?:类(?:药物?|抗生素|制剂)?|中成?药|药物?|制?剂)"
_CLASS = re.compile(
    rf"(?<=[与和或及用服、它他对 ]){_NAME}{{2,11}}?{_OF_A_CLASS}(?=[、,。;:)(等及和或与同合联并时可过 ]|$)"
)
_PARTNER = re.compile(
    rf"(?<=[与、和或]){_NAME}{{2,8}}?(?=等?(?:[同合联并]用|同服|同时)|[、和或][^,。;]{{0,40}}(?:[同合联并]用|同服))"
)
_HEADS_AN_ITEM = re.compile(rf"(?:(?<=\d[.、)] )|(?<=\d[.、)])){_NAME}{{2,10}}(?=:)")
_AFFECTED = re.compile(
    rf"(?:(?<=升高|降低|增加|增强|减弱|影响)|(?<=[、和])){_NAME}{{2,8}}(?=(?:[、和]{_NAME}{{2,8}})*的(?:血|作用|吸收|代谢|毒性|疗效))"
)
_SMOKE_OR_DRINK = re.compile("[烟酒茶](?<=[忌禁戒、及饮喝吸烟].)(?![精剂酸石碱])")
_ALLERGY = re.compile("[^。;用对]{0,24}过敏(?:史|者|的|病人|患者)")


def kind_of(span: Span, reading: Reading) -> str | None:
    """What the cues for roles take it for. In 对青霉素过敏者禁用, the drug stands for the people."""
    kind = KINDS.get(span.label)
    is_an_allergen = kind == "drug" and _ALLERGY.match(reading.text, span.end)
    return "person" if is_an_allergen and "对" in reading.sentence(span.start, span.end)[0] else kind


def _siblings(spans: Sequence[Span], reading: Reading) -> Iterator[Span]:
    """The bare items beside an entity in a list. Only adverse reactions are listed with commas."""
    text, starts = reading.text, {span.start for span in spans}
    for span in spans:
        if KINDS.get(span.label) != "condition":
            continue
        joints = "、及和或," if reading.section_at(span.start).kind == "adverse_reaction" else "、"
        end = span.end
        while text[end : end + 1] and text[end] in joints and (item := _ITEM.match(text, end + 1)):
            if item.start() in starts or _IS_PROSE.search(item[0]) or not _ENDS_AN_ITEM.match(text, item.end()):
                break
            yield Span(*item.span(), span.label, KNOWN)
            end = item.end()
        if span.start and text[span.start - 1] in joints:
            before = _BEFORE_AN_ITEM.search(text, max(span.start - 10, 0), span.start)
            if before and not _IS_PROSE.search(before[1]):
                yield Span(*before.span(1), span.label, KNOWN)


def _in_warnings(reading: Reading, known: Lexicon[str]) -> Iterator[Span]:
    """What is an entity if its sentence gives it a role."""
    text = reading.text
    yield from (Span(*match.span(), "DRUG_GROUP", KNOWN) for match in _CLASS.finditer(text))
    yield from (Span(start, end, label, KNOWN) for start, end, label in known.find(text))
    yield from (Span(*match.span(), "FOOD", KNOWN) for match in _SMOKE_OR_DRINK.finditer(text))
    ends = [*(section.start for section in reading.sections[1:]), len(text)]
    for section, end in zip(reading.sections, ends, strict=True):
        patterns = (
            (_PARTNER, _HEADS_AN_ITEM, _AFFECTED)
            if section.kind == "interaction"
            else (_PARTNER,)
            if "与" in text
            else ()
        )
        matches = (match for pattern in patterns for match in pattern.finditer(text, section.body, end))
        yield from (Span(*match.span(), "DRUG", KNOWN) for match in matches if not _IS_PROSE.search(match[0]))


def completed(spans: list[Span], reading: Reading, known: Lexicon[str]) -> list[Span]:
    """`known` gives each term of the vocabulary its label."""
    spans = [span for span in spans if reading.section_at(span.start).kind != "method"]  # 稠膏 is no dosage form
    row = Row(spans)
    guesses = [span for span in _in_warnings(reading, known) if row.add(span)]
    everything = row.spans()
    guessed = set(guesses)
    kinds = [kind_of(span, reading) if span in guessed else None for span in everything]
    roles = dict(zip(everything, reading.roles(everything, kinds), strict=True)) if guesses else {}
    row = Row([*spans, *(span for span in guesses if roles[span] not in (None, "excipient"))])
    for span in _siblings(row.spans(), reading):
        row.add(span)
    return row.spans()
