"""Whether a span is denied, doubted or a relative's."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hanmed.context.boundaries import Place
from hanmed.context.rules import Cue, Rule

if TYPE_CHECKING:
    from hanmed.context.reading import Reading

_JOINERS = "、及和或与/"
_LONGEST_ITEM = 14  # between a denial, or the last joining word after it, and what it denies
_LONGEST_BARE_ITEM = 10
_MOST_CLAUSES = 12
# What may stand between a word and the verdict on it.
_FILLER = re.compile(
    r"(?:[等均都亦也仍尚的病史瘤灶:( )”\"-]|□[有是]|诊断|症状|体征|表现|予以?|征象?|改变|明确|明显|可以?|已经?|被"
    r"|基本|暂时?|目前|形成|检查|试验|结果|为|呈|考虑|是){0,8}$"
)
_CLOSING = re.compile(r"[,。;!? )大]*")
_ITEM_END = re.compile(
    r"(?:[、及和或与][^,。;、]{1,10})*等?(?:(?<=等)[\u4e00-\u9fff]{1,6}|[\u4e00-\u9fff]{0,5}史|疾?病|症状)?[,。;! ]?"
)
_JOINED = re.compile("[伴并]")
_GOES_ON = re.compile(r"[伴并后已因于曾又]|死于|最终|\d+岁")
_OF_SUBJECT = ("family", "patient")
_NO_RULE = Rule("turn", forward=False, backward=False)


class Assertion(NamedTuple):
    negated: bool = False
    suspected: bool = False
    family: bool = False

    @property
    def holds(self) -> bool:
        """Whether the patient has it, or may have."""
        return not (self.negated or self.family)


PLAIN = Assertion()


class Assertions:
    """The cues of a text, less any within an entity: the 无 of 四肢无力 denies nothing."""

    def __init__(self, reading: "Reading", cues: Sequence[Cue]) -> None:
        self._reading, self._text = reading, reading.text
        self._cues = [cue for cue in cues if cue.rule.says not in _OF_SUBJECT]
        self._subjects = [cue for cue in cues if cue.rule.says in _OF_SUBJECT]
        self._has_relatives = any(cue.rule.says == "family" for cue in self._subjects)

    @staticmethod
    def _within(cues: list[Cue], start: int, end: int) -> list[Cue]:
        found = cues[bisect_left(cues, (start,)) : bisect_left(cues, (end,))]
        while found and found[-1].end > end:
            found.pop()
        return found

    def _earlier_clauses(self, start: int) -> Iterator[Place]:
        """Those before `start` in its sentence, the nearest first, as long as a comma joins them."""
        for _ in range(_MOST_CLAUSES):
            if not self._text.endswith((",", ", "), 0, start):
                return
            start, end = self._reading.clauses.around(start - 1, start)
            yield start, end

    def _is_bare_item(self, start: int, end: int, clause: Place) -> bool:
        lead = self._text[clause[0] : start].strip()
        is_first = not lead or (lead[-1] in _JOINERS and len(lead) <= _LONGEST_BARE_ITEM)
        return is_first and bool(_ITEM_END.fullmatch(self._text, end, clause[1]))

    def _from_before(self, start: int, end: int, clause: Place) -> str | None:
        text, said = self._text, None
        for cue in reversed(self._within(self._cues, clause[0], start)):
            between, rule = text[cue.end : start], cue.rule
            item = between[max(map(between.rfind, _JOINERS)) + 1 :]
            if rule.says == "finished" and item != between:
                continue
            if not rule.forward:
                if rule.says == "turn" and not said and self._is_hedged_before(cue, clause[0]):
                    return "suspected"
                return said
            if rule.says == "negated":
                is_near = not between if rule.reach == "word" else len(item) <= _LONGEST_ITEM
                return "negated" if is_near else said
            said = rule.says
            if rule.stops:
                return said
        return said or self._carried_over(start, end, clause)

    def _is_hedged_before(self, turn: Cue, clause_start: int) -> bool:
        """A doubt reaches past 伴 and 合并, as in 考虑直肠癌，伴肝转移, although a denial does not."""
        if not _JOINED.search(self._text, turn.start, turn.end):
            return False
        start = (
            next(self._earlier_clauses(clause_start), (clause_start,))[0]
            if turn.start == clause_start
            else clause_start
        )
        earlier = [cue for cue in self._within(self._cues, start, turn.start) if cue.rule.says != "finished"]
        if earlier and earlier[-1].rule.says == "turn":
            return self._is_hedged_before(earlier[-1], start)
        return bool(earlier) and earlier[-1].rule.forward and earlier[-1].rule.says == "suspected"

    def _carried_over(self, start: int, end: int, clause: Place) -> str | None:
        """From the clause that opens a list whose items stand between commas."""
        if _JOINED.match(self._text, clause[0]):
            return "suspected" if self._is_hedged_before(Cue(clause[0], clause[0] + 1, _NO_RULE), clause[0]) else None
        if not self._is_bare_item(start, end, clause):
            return None
        for first, last in self._earlier_clauses(clause[0]):
            if cues := self._within(self._cues, first, last):
                rest = self._text[end : self._reading.lines.around(start, end)[1]]
                is_list = cues[-1].rule.reach == "list" or "等" in rest[:20].partition("无")[0]
                is_open = self._text[last - 2] not in "史等"
                return cues[-1].rule.says if cues[-1].rule.forward and is_list and is_open else None
            if last - first > _LONGEST_BARE_ITEM:
                break
        return None

    def _governs_back(self, cue: Cue, end: int) -> bool:
        between = self._text[end : cue.start]
        filler = _FILLER.search(between)
        assert filler
        between = between[: filler.start()]
        if joined := [character for character in between if character in _JOINERS]:
            own = between[: between.index(joined[0])]
            return set(joined) <= set(cue.rule.shared_over) and not _FILLER.sub("", own)
        return len(between) <= cue.rule.gap

    def _from_after(self, end: int, clause: Place) -> str | None:
        # On a form, the answer may stand past a space, a bracket or a question mark.
        answer = self._cues[(at := bisect_left(self._cues, (end,))) : at + 1]
        for cue in answer:
            if cue.rule.backward and cue.rule.says != "suspected" and not self._text[end : cue.start].strip(" 史病"):
                return cue.rule.says
        for cue in self._within(self._cues, end, clause[1]):
            if cue.rule.backward:
                return cue.rule.says if self._governs_back(cue, end) else None
            is_filler = cue.rule.says == "turn" and self._text[cue.start] == "仍"
            if not is_filler and (cue.rule.says != "finished" or cue.start > end):
                return None
        # A verdict may have a clause to itself: 肝癌，可能性大.
        if self._text.endswith(",", 0, clause[1]) and _FILLER.fullmatch(self._text, end, clause[1] - 1):
            first, last = self._reading.clauses.around(clause[1], clause[1])
            for cue in self._within(self._cues, first, last)[:1]:
                if (
                    cue.rule.backward
                    and _FILLER.fullmatch(self._text, first, cue.start)
                    and _CLOSING.fullmatch(self._text, cue.end, last)
                ):
                    return cue.rule.says
        return None

    def _is_a_relatives(self, start: int, end: int, clause: Place) -> bool:
        for cue in self._within(self._subjects, end, clause[1])[:1]:
            if cue.rule.backward and self._governs_back(cue, end):
                return True
        section = self._reading.section_at(start)
        first = max(self._reading.sentences.around(start, end)[0], section.start)
        if section.kind == "family" and self._text.find("。", section.body, start) < 0:
            first = section.start
        earlier = self._within(self._subjects, first, start)
        if not earlier or (cue := earlier[-1]).rule.says != "family" or not cue.rule.forward:
            return False
        if cue.start >= clause[0] or cue.rule.reach == "sentence":
            return True
        if cue.rule.backward or not (_GOES_ON.match(self._text, clause[0]) or self._is_bare_item(start, end, clause)):
            return False
        for first, last in self._earlier_clauses(clause[0]):
            if first <= cue.start:
                return True
            if not _GOES_ON.match(self._text, first) and last - first > _LONGEST_BARE_ITEM:
                break
        return False

    def _is_out_of_reach(self, start: int, end: int) -> bool:
        """Whether full stops part a span from every cue, as they do most."""
        at, text = bisect_left(self._cues, (start,)), self._text
        is_after = not at or text.find("。", self._cues[at - 1].end, start) >= 0
        return is_after and (at == len(self._cues) or text.find("。", end, self._cues[at].start) >= 0)

    def about(self, start: int, end: int) -> Assertion:
        if not (self._cues or self._has_relatives):
            return PLAIN
        if not self._has_relatives and self._is_out_of_reach(start, end):
            return PLAIN
        clause = self._reading.clauses.around(start, end)
        before, after = self._from_before(start, end, clause), self._from_after(end, clause)
        negated = after == "negated" or (before == "negated" and after != "affirmed")
        suspected = not negated and after != "affirmed" and "suspected" in (before, after)
        return Assertion(negated, suspected, self._has_relatives and self._is_a_relatives(start, end, clause))
