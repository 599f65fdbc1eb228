"""One primary tumour: the statements and entities that are about it, and the kind and place that they agree on."""

from collections import Counter
from dataclasses import dataclass, field

from hanmed.core.spans import Span
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.statements import Link, Statement, lesion_sites, tissue_of
from hanmed.tasks.tumor.words.kinds import UNSPECIFIED, Kind, kind_of
from hanmed.tasks.tumor.words.places import ILL_DEFINED, UNKNOWN, Place, in_tissue, of_code
from hanmed.tasks.tumor.words.vocabulary import vocabulary

NOWHERE = Place(UNKNOWN, "C80.9")
_OF_THE_SKULL = ("脑", "脑膜", "颅神经")  # where a kind has a usual part, but not a fixed one
_LOOK_BACK = 200  # for the lesion that a biopsy without a site was taken from


def _authority(statement: Statement) -> tuple[int, ...]:
    """Invasive over in situ, the main part over a lesser, the resection over the biopsy, and then the more exact."""
    is_general = statement.term.is_general
    return (
        statement.rank > Rank.REQUEST,
        not is_general or statement.kind.behaviour == 3,
        not statement.suspected or statement.rank > Rank.CLINICAL,
        statement.kind.behaviour,
        not is_general,
        statement.kind.exactness > 1,
        not statement.is_minor,
        statement.kind.is_combined,
        statement.rank == Rank.RESECTION and not statement.kind.is_of_the_blood,
        statement.kind.exactness,
    )


def _described_part(report: Report, whole: Place) -> Place:
    """The one part of an organ in which a mass or a specimen is described."""
    sites = (site for site in report.sites if report.says("described", site[1], site[1] + 12))
    places = (report.place_at(site) for site in sites if report.assertion(*site).holds)
    parts = {
        own for own in places if own and own.organ == whole.organ and own.detail and whole.side in (None, own.side)
    }
    return parts.pop() if len(parts) == 1 else whole


@dataclass(eq=False)
class Primary:
    statements: list[Statement] = field(default_factory=list)
    marked: list[tuple[Span, Place]] = field(default_factory=list)  # the entities that name its site
    organs: set[str] = field(default_factory=set)
    lineages: set[str] = field(default_factory=set)  # of a blood cancer

    def add(self, statement: Statement) -> None:
        self.statements.append(statement)
        self.organs.update(filter(None, [statement.organ]))
        self.lineages.update(filter(None, [statement.kind.lineage]))

    def mark(self, span: Span, place: Place) -> None:
        self.marked.append((span, place))
        self.organs.add(place.organ)

    def absorb(self, other: "Primary") -> None:
        for statement in other.statements:
            self.add(statement)
        for span, place in other.marked:
            self.mark(span, place)

    @property
    def is_of_the_blood(self) -> bool:
        return bool(self.lineages)

    @property
    def is_suspected(self) -> bool:
        return all(statement.suspected for statement in self.statements)

    @property
    def leading(self) -> Statement | None:
        """The statement that decides its kind."""
        if len(self.statements) == 1:
            return self.statements[0]
        return max(self.statements, key=_authority, default=None)

    def kind(self, place: Place) -> Kind:
        return leading.term.kind_in(place.organ) if (leading := self.leading) else kind_of(UNSPECIFIED)

    def named_places(self, report: Report) -> list[tuple[float, Place]]:
        """Each with the weight of its evidence. A site that only stands nearby weighs less than a marked one."""
        named = [
            (own.rank + (0 if own.suspected else 0.5) - (3 if own.link in (Link.NEARBY, Link.SEEN) else 0), own.place)
            for own in self.statements
            if own.place and not own.is_deposit
        ]
        tissue = tissue_of(self.kind(NOWHERE))
        for span, place in self.marked:
            own = report.place_at((span.start, span.end), tissue) if place.organ == ILL_DEFINED else place
            named += [(report.rank_at(span.start) + 0.25, own)] if own and own != NOWHERE else []
        return named

    def place(self, report: Report) -> Place:
        """The organ that the best evidence names, and the part of it that the best or commonest does."""
        kind = self.kind(NOWHERE)
        named = self.named_places(report) or [(Rank.CLINICAL, self._implied_place(report, kind))]
        counts = Counter(place.code for _, place in named)
        exact = [own for own in named if not own[1].is_vague] or named
        organ = max(exact, key=lambda own: (own[0], counts[own[1].code]))[1].organ
        if kind.topography and (leading := self.leading) and leading.organ == of_code(kind.topography).organ != "脑":
            organ = leading.organ or organ  # a meningioma is in the meninges, whichever lobe it presses on
        named = [own for own in named if own[1].organ == organ] or named
        best = max(named, key=lambda own: (own[1].detail, own[0], counts[own[1].code]))[1]
        implied = of_code(kind.topography or kind.usual or best.code)
        if (
            implied.organ == organ
            and implied.detail
            and (best.detail < 2 or (kind.topography and organ not in _OF_THE_SKULL))
        ):
            best = implied if kind.topography or kind.usual else best
        if not best.detail and not any(own.treated for own in self.statements):
            best = _described_part(report, best)
        if organ == "脑" and kind.tissue == "nerve":  # a nerve's tumour in the skull
            best = of_code("C72.4" if best.code == "C71.6" else "C72.5")
        sided = [(weight, place.side) for weight, place in named if place.side]
        sides = {side for weight, side in sided if weight >= Rank.CLINICAL} or {side for _, side in sided}
        return best._replace(side="bilateral" if len(sides) > 1 else next(iter(sides), None))

    def _implied_place(self, report: Report, kind: Kind) -> Place:
        """That of the lesion that was sampled, or the usual one of its kind."""
        sampled = next((own for own in self.statements if own.rank > Rank.CLINICAL and not own.is_deposit), None)
        if sampled and not kind.is_of_the_blood:
            for site in reversed(lesion_sites(report, sampled.term.start - _LOOK_BACK, sampled.term.start)):
                if (place := report.place_at(site, tissue_of(kind))) and not place.code.startswith("C77"):
                    return place
        if (first := next((own for own in self.statements if not own.term.is_general), None)) and not first.is_deposit:
            places = (report.place_at(site) for site in report.sites_within(0, first.term.start)[:20])
            organs = {own.organ: own for own in places if own and own.organ in vocabulary("topography")["organs"]}
            if len(organs) == 1 and not kind.is_of_the_blood:
                return organs.popitem()[1]
        if kind.usual:
            return of_code(kind.usual)
        if kind.tissue:
            return of_code("C41.9") if kind.tissue == "bone" else in_tissue(kind.tissue, None)
        if kind.is_of_the_blood:
            return of_code("C77.9" if kind.is_a_lymphoma else "C42.1")
        return NOWHERE
