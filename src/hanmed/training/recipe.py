"""Recipes: the TOML files that say which network to train, and how. docs/recipes.md lists the keys."""

from __future__ import annotations

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from hanmed import tasks
from hanmed.core.errors import HanmedError
from hanmed.formats.text import read_text
from hanmed.tagging.folder import Voting, Windows

RECIPES = Path(__file__).parent.parent / "recipes"

# With --teacher or --from, a recipe's [when.MODE] table applies too.
Mode = Literal["distilling", "continuing"]

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(gt=0)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


Table = TypeVar("Table", bound=Section)


class Encoder(Section):
    kind: Literal["characters", "transformer"] = "characters"
    name: str = ""
    size: Positive = 128
    layers: Positive | None = None
    frozen: bool = False
    attention_dropout: Rate | None = None
    learning_rate: Annotated[float, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _named(self) -> Encoder:
        if self.kind == "transformer" and not self.name:
            raise ValueError("a transformer needs a name")
        return self


class Lstm(Section):
    layers: Annotated[int, Field(ge=0, le=2)] = 2
    sizes: Annotated[list[Annotated[int, Field(gt=0, multiple_of=2)]], Field(min_length=1)] = [256]


class Segmentation(Section):
    entity_weight: Annotated[float, Field(gt=0, le=1)] = 1.0
    corpus: str = ""

    @property
    def joint(self) -> bool:
        return self.entity_weight < 1


class Augmentation(Section):
    shuffle: bool = False
    pseudo_labels: bool = True
    character_dropout: Rate = 0.0
    swap: Share = 0.0
    lexicon: Share = 0.0
    scramble: Annotated[float, Field(ge=0, le=0.5)] = 0.2
    rewrite: Share = 0.0
    invented: Annotated[float, Field(ge=0)] = 0.0


class Distillation(Section):
    copies: Positive = 8
    gold: Share = 0.25


class Recipe(Section):
    task: str | None = None
    seed: Count = 0
    epochs: Positive = 20
    patience: Positive = 8
    keep: Literal["best", "last"] = "best"
    batch_size: Positive = 8
    pass_characters: Positive = 4096
    learning_rate: Annotated[float, Field(gt=0)] = 3e-3
    warmup: Rate = 0.05
    weight_decay: Rate = 0.01
    dropout: Rate = 0.3
    average: Annotated[float, Field(ge=0)] = 0.0
    blend: Rate = 0.0
    narrow: Annotated[int, Field(ge=0, multiple_of=2)] = 0
    adversarial: Annotated[float, Field(ge=0)] = 0.0
    precision: Literal["auto", "float32"] = "auto"
    validation: Annotated[float, Field(gt=0, lt=1)] = 0.1
    folds: Positive = 1
    tune: bool = True
    hints: bool = False
    rules: list[str] = []
    encoder: Encoder = Encoder()
    lstm: Lstm = Lstm()
    segmentation: Segmentation = Segmentation()
    augmentation: Augmentation = Augmentation()
    distillation: Distillation = Distillation()
    windows: Windows = Windows()
    voting: Voting = Voting()

    @field_validator("rules")
    @classmethod
    def _known_rules(cls, rules: list[str]) -> list[str]:
        known = [rule for task in tasks.every().values() for rule in task.rules]
        if unknown := [rule for rule in rules if rule not in known]:
            raise ValueError(f"no rule {unknown[0]}; the rules are {', '.join(known)}")
        return rules

    @field_validator("task")
    @classmethod
    def _known_task(cls, task: str | None) -> str | None:
        if task is not None and task not in tasks.every():
            raise ValueError(f"no task {task}; the tasks are {', '.join(map(str, tasks.every()))}")
        return task


def read_toml(name: str, shipped: Path) -> tuple[dict[str, Any], Path]:
    """A TOML file, given by its path or by its name among those shipped."""
    names = sorted(path.stem for path in shipped.glob("*.toml"))
    path = shipped / f"{name}.toml" if name in names else Path(name)
    if not path.is_file():
        raise HanmedError(f"{name}: no such file. Give a TOML file or one of {', '.join(names)}.")
    try:
        return tomllib.loads(read_text(path)), path
    except tomllib.TOMLDecodeError as error:
        raise HanmedError(f"{name}: not valid TOML: {error}.") from None


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys."""
    flat = {}
    for key, value in table.items():
        flat.update(flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value})
    return flat


def _values(name: str, modes: Sequence[Mode], seen: tuple[Path, ...] = ()) -> dict[str, Any]:
    table, path = read_toml(name, RECIPES)
    if path.resolve() in seen:
        raise HanmedError(f"{name}: the recipe extends itself.")
    base = str(table.pop("extends", ""))
    if base.endswith(".toml"):
        base = str(path.parent / base)
    values = (_values(base, modes, (*seen, path.resolve())) if base else {}) | flatten(table)
    for mode in get_args(Mode):
        prefix = f"when.{mode}."
        conditional = {key.removeprefix(prefix): values.pop(key) for key in list(values) if key.startswith(prefix)}
        values |= conditional if mode in modes else {}
    return values


def parse_settings(settings: Sequence[str]) -> dict[str, Any]:
    """`key=value` arguments. A value is TOML if it can be, and otherwise a string."""
    values = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise HanmedError(f"--set {setting}: expected key=value, as in --set epochs=5.")
        try:
            values[key.strip()] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            values[key.strip()] = value
    return values


def load_recipe(name: str, overrides: Mapping[str, Any] | None = None, modes: Sequence[Mode] = ()) -> Recipe:
    known = list(flatten(Recipe().model_dump()))
    nested: dict[str, Any] = {}
    for key, value in (_values(name, modes) | flatten(overrides or {})).items():
        if key not in known:
            close = difflib.get_close_matches(key, known, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(known)}."
            raise HanmedError(f"{name}: unknown recipe key {key}. {hint}")
        section, _, leaf = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[leaf] = value
    return validated(Recipe, nested, name)


def validated(kind: type[Table], values: dict[str, Any], name: str) -> Table:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        cause = "unknown key" if first["type"] == "extra_forbidden" else first["msg"]
        raise HanmedError(f"{name}: {key}: {cause.removeprefix('Value error, ')}.") from None
