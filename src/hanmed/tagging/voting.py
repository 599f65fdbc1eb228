"""The vote among an ensemble's members (Zhang et al., section 2.4)."""

from collections.abc import Callable, Hashable, Sequence

from hanmed.core.spans import Span, without_conflicts
from hanmed.tagging.folder import Member


def best_per_fold(members: Sequence[Member]) -> list[int]:
    """The voters of strategy B: the number of each fold's best member."""
    ranked = sorted(range(len(members)), key=lambda number: members[number].f1 or 0, reverse=True)
    best: dict[int, int] = {}
    for number in ranked:
        best.setdefault(members[number].fold, number)
    return sorted(best.values())


def vote(
    ballots: Sequence[list[Span]], key: Callable[[Span], Hashable], majority: float, *, may_nest: bool = False
) -> list[Span]:
    """The spans whose key more than `majority` of the members gave, scored by the mean over all."""
    if len(ballots) == 1:
        return ballots[0]
    scores: dict[Hashable, dict[int, float]] = {}
    for member, ballot in enumerate(ballots):
        for span in ballot:
            given = scores.setdefault(key(span), {})
            given[member] = max(given.get(member, 0.0), span.score)
    elected = {
        candidate: sum(given.values()) / len(ballots)
        for candidate, given in scores.items()
        if len(given) > majority * len(ballots) or len(given) == len(ballots)
    }
    mentions = {s._replace(score=elected[key(s)]) for ballot in ballots for s in ballot if key(s) in elected}
    return without_conflicts(mentions, may_nest=may_nest)
