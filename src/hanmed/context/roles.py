"""An entity's role in a package insert: from its own clause, else its sentence, else the heading above it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from hanmed.context.boundaries import REACH, Place
from hanmed.context.rules import Cue, table

if TYPE_CHECKING:
    from hanmed.context.reading import Reading

# What a cue loses by standing in an earlier clause, in a later one, and before a semicolon or behind another cue.
_EARLIER, _LATER, _REMOTE = 1.5, 3.6, 3.5
_NO_ROLE = "none"
_LEAST = 0.5
_OF_HARM = re.compile("不良|副作用|毒|过量|患者|病人")
_OF_ANIMALS = re.compile("[大小豚]白?鼠|家兔|动物[实试]验")


class Roles:
    def __init__(self, reading: "Reading", cues: Sequence[Cue]) -> None:
        self._reading, self._cues = reading, cues

    def _within(self, start: int, end: int, kind: str) -> list[Cue]:
        cues = self._cues[bisect_left(self._cues, (start,)) : bisect_left(self._cues, (end,))]
        own = [cue for cue in cues if (kind in cue.rule.only if cue.rule.only else kind != "drug")]
        if kind != "food":
            return own
        # 不宜饮用 looks forward to a food, although it looks back to anything else.
        return [cue for before, cue in pairwise([None, *own]) if cue and not (before and before.start == cue.start)]

    def _from_before(self, start: int, kind: str, clause: int, line: int) -> Iterator[tuple[float, str]]:
        """`clause` and `line` are where its own begin."""
        reading = self._reading
        first = max(
            reading.section_at(start).body, start - REACH, reading.text.rfind("。", max(start - REACH, 0), start)
        )
        earlier = self._within(first, start, kind)
        if not earlier or not (cue := earlier[-1]).rule.forward:
            return
        role = cue.rule.says
        if role == "same":
            role = next((own.rule.says for own in reversed(earlier) if own.rule.says != "same"), "")
            role = role or ("" if reading.section_at(start).kind else "indication")
        if role and (cue.start >= line or cue.rule.reach == "list" or reading.text[line - 1] == ";"):
            loss = 0 if cue.start >= clause else _EARLIER if cue.start >= line else _REMOTE
            yield cue.rule.strength - loss, role

    def _from_after(self, end: int, kind: str, clause: int, line: int) -> Iterator[tuple[float, str]]:
        """`clause` and `line` are where its own end."""
        later = self._within(end, line, kind)
        for number, cue in enumerate(later):
            if cue.rule.backward:
                is_behind_another = number and not later[0].rule.backward
                loss = (0 if cue.start < clause else _LATER) + (_REMOTE if is_behind_another else 0)
                yield max(cue.rule.strength - loss, _LEAST), cue.rule.says
                if cue.start >= clause or cue.rule.strength > _LATER + _EARLIER:
                    return

    def _only_explains(self, heading: str | None, line: Place) -> bool:
        """Pharmacology and animal trials say what causes what, and mean no harm to a patient unless they say so."""
        text = self._reading.text
        return bool((heading == "pharmacology" and not _OF_HARM.search(text, *line)) or _OF_ANIMALS.search(text, *line))

    def of(self, start: int, end: int, kind: str) -> str | None:
        """`kind` is condition, person, food or drug."""
        clause, line = self._reading.clauses.around(start, end), self._reading.lines.around(start, end)
        candidates = [
            *self._from_before(start, kind, clause[0], line[0]),
            *self._from_after(end, kind, clause[1], line[1]),
        ]
        heading = self._reading.section_at(start).kind
        if heading and heading in table("roles")["headings"]:
            is_of_drugs = heading in ("interaction", "excipient")
            if (kind == "drug") == is_of_drugs and (kind == "condition" or heading != "adverse_reaction"):
                # The dosage section names the diseases that each dose is for.
                role = heading if heading != "dosage" else "indication" if kind == "condition" else ""
                candidates += [(table("roles")["headings"][heading], role)] if role else []
            elif heading == "interaction" and kind != "person":  # what the two do together
                candidates.append((_LEAST, "adverse_reaction" if kind == "condition" else heading))
        if any(own == "adverse_reaction" for _, own in candidates) and self._only_explains(heading, line):
            candidates = [own for own in candidates if own[1] != "adverse_reaction"]
        role = max(candidates, key=lambda candidate: candidate[0])[1] if candidates else _NO_ROLE
        return None if role == _NO_ROLE else role
