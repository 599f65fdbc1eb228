"""Cue words and what they say, which are data: assertions.toml and roles.toml."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hanmed.core.data_files import read_table
from hanmed.core.lexicon import Lexicon, spellings

_LOOK_BACK = 40
_END = r"(?:[,。;!? )”\"]|$)"


@dataclass(frozen=True, slots=True)
class Rule:
    """The headers of the two files say what each key means."""

    says: str
    forward: bool
    backward: bool
    before: re.Pattern[str] | None = None
    after: re.Pattern[str] | None = None
    gap: int = 0
    shared_over: str = ""
    reach: str = "clause"
    stops: bool = True
    strength: float = 0.0
    only: tuple[str, ...] = ()


class Cue(NamedTuple):
    start: int
    end: int
    rule: Rule


def _rule(
    *, says: str, looks: str = "", before: str = "", after: str = "", only: Sequence[str] = (), **others: Any
) -> Rule:
    return Rule(
        says,
        looks in ("forward", "both"),
        looks in ("backward", "both"),
        re.compile(f"(?:{before})$") if before else None,
        re.compile(after.replace("END", _END)) if after else None,
        only=tuple(only),
        **others,
    )


@cache
def table(name: str) -> dict[str, Any]:
    return read_table(Path(__file__).with_name(f"{name}.toml"))


@cache
def _lexicon(name: str) -> Lexicon[list[Rule]]:
    rules: dict[str, list[Rule]] = {}
    for entry in table(name)["rule"]:
        rule = _rule(**{key: value for key, value in entry.items() if key != "cues"})
        for pattern in entry["cues"].split():
            for word in spellings(pattern):
                rules.setdefault(word.replace("？", "?"), []).append(rule)
    return Lexicon(rules)


def _holds(rule: Rule, text: str, start: int, end: int) -> bool:
    if rule.after and not rule.after.match(text, end):
        return False
    return not rule.before or bool(rule.before.search(text, max(start - _LOOK_BACK, 0), start))


def find_cues(name: str, text: str) -> list[Cue]:
    """In text order. A cue follows the first of its rules whose conditions hold."""
    cues = []
    for start, end, rules in _lexicon(name).find(text):
        settled = set()
        for rule in rules:
            if rule.only not in settled and _holds(rule, text, start, end):
                if rule.says != "nothing":
                    cues.append(Cue(start, end, rule))
                if rule.only not in (("food",), ("drug",)):  # the next rule says what it means for anything else
                    break
                settled.add(rule.only)
    return cues
