"""Studies: TOML files that name a grid of recipes, values and seeds."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from hanmed.core.errors import HanmedError
from hanmed.training.recipe import Recipe, Section, flatten, load_recipe, read_toml, validated

STUDIES = Path(__file__).parent.parent / "studies"


class _Row(Section):
    name: str = ""
    recipe: str = ""
    set: dict[str, Any] = {}
    published: float | None = None


class _Study(Section):
    title: str = ""
    recipe: str = ""
    seeds: Annotated[list[int], Field(min_length=1)] = [0]
    set: dict[str, Any] = {}
    grid: dict[str, Any] = {}
    rows: Annotated[list[_Row], Field(min_length=1)] = [_Row()]


@dataclass(frozen=True)
class Variant:
    """One line of a study's table: a recipe for each seed."""

    name: str
    row: str
    point: dict[str, Any]  # its values from the grid
    recipes: list[Recipe]
    published: float | None


def load_study(name: str, overrides: Mapping[str, Any], *, encoder: str | None = None) -> tuple[str, list[Variant]]:
    """The title and the variants. Every recipe is checked now, before any of them trains.

    `encoder` replaces the encoders that the recipes name. A row that has none stays without.
    """
    table, path = read_toml(name, STUDIES)
    study = validated(_Study, table, name)
    grid = flatten(study.grid)
    if wrong := [key for key, values in grid.items() if not (isinstance(values, list) and values)]:
        raise HanmedError(f"{name}: grid.{wrong[0]} must be a list of the values to try.")
    seeds = [overrides["seed"]] if "seed" in overrides else study.seeds
    variants = []
    for row, values in product(study.rows, product(*grid.values())):
        point = dict(zip(grid, values, strict=True))
        recipe = row.recipe or study.recipe
        if not recipe:
            raise HanmedError(f"{name}: no recipe. Name one at the top of the study, or in each row.")
        source = str(path.parent / recipe) if recipe.endswith(".toml") else recipe
        settings = flatten(study.set) | flatten(row.set) | dict(overrides) | point
        if encoder is not None and load_recipe(source, settings).encoder.name:
            settings["encoder.name"] = encoder
        recipes = [load_recipe(source, settings | {"seed": seed}) for seed in seeds]
        label = row.name or row.recipe
        described = ", ".join(filter(None, [label, *(f"{key}={value}" for key, value in point.items())]))
        variants.append(Variant(described or recipe, label or recipe, point, recipes, row.published))
    return study.title or path.stem, variants
