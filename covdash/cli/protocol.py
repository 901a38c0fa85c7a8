"""The options that choose models and validation."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import click

from covdash.analysis.run import Protocol
from covdash.cli.options import with_options
from covdash.errors import InputError
from covdash.evaluation.splits import RANDOM_SPLITS, Scheme, Splits
from covdash.forms.imputer import Imputation
from covdash.forms.scaling import Method
from covdash.modelling.family import family_named, registry
from covdash.modelling.preparation import Preparation
from covdash.modelling.recipe import Recipe
from covdash.modelling.selection import METHODS, Selection
from covdash.values import settled

option = click.option
OPTIONS = (
    option(
        "--model", "families", multiple=True, metavar="NAME", help=f"Repeatable: {', '.join(registry())}."
    ),
    option(
        "--score", "scores", multiple=True, metavar="COL", help="Judge an existing risk or points column."
    ),
    option("--set", "settings", multiple=True, metavar="MODEL.KEY=JSON", help="Such as forest.trees=500."),
    option(
        "--paper-settings", is_flag=True, help="Start from the settings of the study that used each family."
    ),
    option("--recipe", "recipes", multiple=True, metavar="JSON", help="One more model, as a whole recipe."),
    option(
        "--impute", "imputation", type=click.Choice(get_args(Imputation)), help="Default: keep gaps distinct."
    ),
    option("--scaling", type=click.Choice(get_args(Method))),
    option("--skewed-scaling", type=click.Choice(get_args(Method)), help="For numbers with a long tail."),
    option("--max-correlation", type=float, help="Drop one of each pair more correlated than this."),
    option("--max-missing", type=float, help="Drop variables missing in more than this share of rows."),
    option(
        "--select", "method", type=click.Choice(list(METHODS)), help="Choose variables inside each split."
    ),
    option("--keep", "size", type=int, help="How many variables to choose."),
    option("--validation", "scheme", type=click.Choice(get_args(Scheme)), help="Default: kfold."),
    option("--folds", type=int, help="Default: 5."),
    option("--repeats", type=int, help=f"Default: 1, or {RANDOM_SPLITS} for repeated."),
    option("--test-share", type=float, help="Default: 0.2."),
    option("--split-by", "column", metavar="COL", help="The date (temporal, forecast) or the site."),
    option("--cut", metavar="YYYY-MM-DD", help="The first day that a temporal split holds out."),
    option("--outcome-date", metavar="COL", help="Train only on outcomes known at the cut."),
    option("--days-ahead", type=(int, int), help="For forecast. Default: 7 30."),
    option("--seed", type=int, default=0, show_default=True),
)


def protocol_options(function: Callable[..., None]) -> Callable[..., None]:
    """Passes `protocol`. It goes above `cohort_options`, which keeps scores out of the predictors."""

    @wraps(function)
    def run(**given: Any) -> None:
        protocol = _protocol(given)  # takes its own options out
        function(protocol=protocol, **given)

    return with_options(run, OPTIONS)


def _protocol(given: dict[str, Any]) -> Protocol:
    def taken(*names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := given.pop(name)) is not None}

    whole = [settled(Recipe, **_object(text)) for text in given.pop("recipes")]
    scores, paper = given.pop("scores"), given.pop("paper_settings")
    names = list(dict.fromkeys(name.lower() for name in given.pop("families")))
    settings = {
        name: dict(family_named(name).paper) if paper else {}
        for name in names or ([] if scores or whole else ["recommended"])
    }
    for text in given.pop("settings"):
        target, _, value = text.partition("=")
        name, _, key = target.partition(".")
        if name not in settings or not key or not value:
            raise InputError(f'--set "{text}" must be MODEL.KEY=VALUE, for a model that --model names.')
        settings[name][key] = json.loads(value) if _is_json(value) else value
    preparation, selection = settled(Preparation, **taken(*Preparation.model_fields)), taken("method", "size")
    shared = {"preparation": preparation, "selection": settled(Selection, **selection) if selection else None}
    recipes = [Recipe(family=name, settings=its_own, **shared) for name, its_own in settings.items()] + whole
    for recipe in recipes:
        recipe.checked()
    splits = taken(*Splits.model_fields)
    if splits.get("scheme") == "repeated":
        splits.setdefault("repeats", RANDOM_SPLITS)
    if splits.get("scheme", "kfold") in ("kfold", "repeated") and splits.keys() & {
        "column",
        "cut",
        "outcome_date",
    }:
        raise InputError("--split-by, --cut and --outcome-date need --validation temporal, forecast or site.")
    return settled(
        Protocol, recipes=recipes, splits=settled(Splits, **splits), scores=scores, seed=given.pop("seed")
    )


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _object(text: str) -> dict[str, Any]:
    if not _is_json(text) or not isinstance(found := json.loads(text), dict):
        raise InputError('--recipe must be a JSON object, such as {"family": "forest"}.')
    return found
