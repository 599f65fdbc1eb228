"""The model folder format, which docs/model-folder.md describes. Stored models must always open."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

from hanmed import tasks
from hanmed.core.errors import HanmedError
from hanmed.core.task import Guide, Task
from hanmed.tagging.runtime import ENTITIES, OUTER
from hanmed.tagging.windows import Mode

FORMAT = 3
BUNDLED = Path(__file__).parent.parent / "models"

MANIFEST = "model.json"
VOCABULARY = "vocabulary.json"
GUIDE = "guide.json"
RECIPE = "recipe.json"
SCORES = "scores.json"
CARD = "README.md"
CURVE = "curve.svg"
ENCODER_CONFIG = "encoder.json"
# In each member's own folder:
NETWORK = "network.onnx"
GRAPH = "float.onnx"
TRANSITIONS = "transitions.json"
WEIGHTS = "weights.safetensors"

Strategy = Literal["all", "best_per_fold", "combined"]


@dataclass(frozen=True, kw_only=True)
class Windows:
    size: int = 1024
    overlap: int = 64
    mode: Mode = "overlap"
    # Texts longer than this are read only where the task's guide finds them worth it.
    focus_above: int | None = None

    def __post_init__(self) -> None:
        if self.size < 4 or not 0 <= self.overlap <= self.size // 4:
            raise ValueError("size must be at least 4, and overlap at most a quarter of it")


@dataclass(frozen=True, kw_only=True)
class Voting:
    strategy: Strategy = "all"
    majority: float = 0.5


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    outside_penalty: float = 0.0
    labels: dict[str, float] = field(default_factory=dict)
    review_margin: float = 0.5


@dataclass(frozen=True, kw_only=True)
class Member:
    folder: str
    fold: int
    f1: float | None


@dataclass(frozen=True, kw_only=True)
class Manifest:
    task: Task
    labels: list[str]
    members: list[Member] = field(default_factory=list)
    windows: Windows = Windows()
    voting: Voting = Voting()
    rules: list[str] = field(default_factory=list)
    thresholds: Thresholds = Thresholds()
    # Label to the slope and intercept that turn a raw probability's log-odds into a calibrated one.
    calibration: dict[str, list[float]] = field(default_factory=dict)
    hints: bool = False
    words: bool = False
    nested: list[str] = field(default_factory=list)  # the labels of the second head, whose entities may hold others
    guide: Guide | None = field(default=None, repr=False, compare=False)  # its tables have a file of their own

    def __post_init__(self) -> None:
        numbers = [*self.thresholds.labels.values(), self.thresholds.review_margin, self.thresholds.outside_penalty]
        numbers += [self.voting.majority, *(n for slope, at in self.calibration.values() for n in (slope, at))]
        if not (
            all(isinstance(number, int | float) for number in numbers)
            and self.voting.strategy in get_args(Strategy)
            and self.windows.mode in get_args(Mode)
            and set(self.rules) <= set(self.task.rules)
        ):
            raise ValueError("a setting has no meaning")

    @property
    def heads(self) -> list[str]:
        """The network's outputs that hold entities."""
        return [ENTITIES, OUTER] if self.nested else [ENTITIES]

    def with_overlap(self) -> Manifest:
        """Training reads all of a long record, even where inference will read only its head and tail."""
        return replace(self, windows=replace(self.windows, mode="overlap"))


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{MANIFEST}"))


def write_json(path: Path, value: Any, *, indent: int | None = 2) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=indent) + "\n", "utf-8", newline="\n")


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write the manifest last: it holds the checksums of the files that extraction and training read."""
    if manifest.guide:
        write_json(folder / GUIDE, manifest.guide.tables, indent=None)
    paths = [folder / VOCABULARY, *folder.glob(GUIDE), *sorted(folder.glob("members/*/*"))]
    sums = {p.relative_to(folder).as_posix(): hashlib.sha256(p.read_bytes()).hexdigest() for p in paths}
    settings = vars(manifest) | {"task": manifest.task.name, "members": list(map(asdict, manifest.members))}
    settings |= {key: asdict(getattr(manifest, key)) for key in ("windows", "voting", "thresholds")}
    del settings["guide"]
    write_json(folder / MANIFEST, {"format": FORMAT, **settings, "sha256": sums})


class ModelFolder:
    """A model folder open for reading. `model` is a bundled model's name or a path."""

    def __init__(self, model: str | Path) -> None:
        bundled = bundled_names()
        self.path = BUNDLED / model if model in bundled else Path(model)
        if not self.path.is_dir():
            raise HanmedError(f"{model}: no such model. Give {', '.join(bundled)} or a model folder.")
        if not (self.path / MANIFEST).is_file():
            raise HanmedError(f"{model}: not a model folder, since it has no {MANIFEST}.")
        with self.reading(MANIFEST):
            self.manifest_bytes = (self.path / MANIFEST).read_bytes()
            stored = json.loads(self.manifest_bytes)
            if stored["format"] > FORMAT:
                raise HanmedError(
                    f"{model}: model format {stored['format']} is newer than this hanmed. Upgrade hanmed."
                )
            if not stored["members"]:
                raise ValueError
            self.checksums = dict(stored["sha256"])
            self.manifest = Manifest(
                task=(task := tasks.named(stored["task"])),
                labels=stored["labels"],
                members=[Member(**member) for member in stored["members"]],
                windows=Windows(**stored["windows"]),
                voting=Voting(**stored["voting"]),
                rules=stored["rules"],
                thresholds=Thresholds(**stored["thresholds"]),
                calibration=stored["calibration"],
                hints=stored["hints"],
                words=stored["words"],
                nested=stored["nested"] if stored["format"] >= 3 else [],
            )
        if self.manifest.hints or self.manifest.windows.focus_above is not None:
            tables = json.loads(self.read(GUIDE)) if stored["format"] >= 3 else None
            self.manifest = replace(self.manifest, guide=task.guide(tables))

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Name this file as the cause if the block cannot make sense of it."""
        try:
            yield
        except FileNotFoundError:
            raise HanmedError(f"{self.path}: {name} is missing. Copy the model folder again.") from None
        except (AttributeError, KeyError, TypeError, ValueError):
            raise HanmedError(f"{self.path}: {name} is damaged. Copy the model folder again.") from None

    def read(self, name: str) -> bytes:
        with self.reading(MANIFEST):
            expected = self.checksums[name]
        with self.reading(name):
            content = (self.path / name).read_bytes()
            if hashlib.sha256(content).hexdigest() != expected:
                raise ValueError
        return content
