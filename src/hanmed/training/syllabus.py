"""What a network learns in each epoch: the gold and, if it has teachers, their lessons."""

from collections.abc import Sequence
from random import Random

from hanmed.core.document import Document
from hanmed.core.view import Vocabulary
from hanmed.tagging.folder import Manifest
from hanmed.training.augmentation import Augmenter, with_dropout
from hanmed.training.examples import Example, Lesson, examples_of
from hanmed.training.recipe import Recipe
from hanmed.training.reporting import Reporter
from hanmed.training.teachers import Teachers


class Syllabus:
    def __init__(
        self,
        recipe: Recipe,
        vocabulary: Vocabulary,
        manifest: Manifest,
        *,
        gold: Sequence[Document],
        words: Sequence[Document],
        unlabelled: Sequence[Document],
        teachers: Teachers | None,
        reporter: Reporter,
    ) -> None:
        self._recipe, self._vocabulary, self._words = recipe, vocabulary, words
        self._teachers, self._reporter = teachers, reporter
        self._manifest = manifest.with_overlap()
        texts = [*gold, *unlabelled]
        # Pseudo-labels count as gold, unless there are teachers to give lessons on those records.
        self._gold = Augmenter(gold if teachers else texts, recipe.augmentation, manifest.task, manifest.labels)
        self._source = Augmenter(texts, recipe.augmentation, manifest.task, manifest.labels) if teachers else None
        self._copies: dict[int, list[Lesson]] = {}

    def epoch(self, number: int, random: Random) -> list[Example | Lesson]:
        documents = self._gold.epoch(random)
        windows: list[Example | Lesson] = []
        if self._teachers:
            documents = random.sample(documents, round(self._recipe.distillation.gold * len(documents)))
            windows += self._copy(number % self._recipe.distillation.copies)
        windows += [e for d in (*documents, *self._words) for e in examples_of(d, self._vocabulary, self._manifest)]
        return with_dropout(windows, self._recipe.augmentation.character_dropout, random)

    def _copy(self, number: int) -> list[Lesson]:
        """The teachers label each copy of the texts once. Every fourth is unchanged, or nearly."""
        assert self._teachers and self._source
        if number not in self._copies:
            random = Random(f"{self._recipe.seed} copy {number}")
            texts = self._source.scrambled(random) if number % 4 else self._source.epoch(random)
            self._reporter.say(f"The teachers label copy {number + 1}: {sum(len(d.text) for d in texts):,} characters")
            self._copies[number] = self._teachers.lessons(texts, self._vocabulary, self._manifest)
        return self._copies[number]
