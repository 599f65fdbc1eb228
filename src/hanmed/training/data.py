"""What a training run learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

from hanmed.core.document import Document
from hanmed.tagging.folder import ModelFolder
from hanmed.training.stored import StoredModel


@dataclass
class Data:
    train: Sequence[Document]
    dev: Sequence[Document] = ()
    test: Sequence[Document] = ()
    unlabelled: Sequence[Document] = ()
    teachers: Sequence[StoredModel] = ()
    base: StoredModel | None = None  # the model to continue from

    def __post_init__(self) -> None:
        # A held-out record must not come back in through pseudo-labelling.
        labelled = {document.text for document in (*self.train, *self.dev, *self.test)}
        self.unlabelled = [document for document in self.unlabelled if document.text not in labelled]

    @property
    def seen(self) -> list[Sequence[Document]]:
        """All that can shape the model."""
        return [self.train, self.dev, self.unlabelled]

    @property
    def models(self) -> list[ModelFolder]:
        return [model.folder for model in (*self.teachers, self.base) if model]
