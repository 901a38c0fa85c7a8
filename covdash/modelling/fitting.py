"""A recipe fitted to a whole cohort, with its card."""

from datetime import UTC, datetime
from importlib.metadata import version

import numpy as np

from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_profile import profile
from covdash.modelling.card import Card
from covdash.modelling.cores import one_thread_each
from covdash.modelling.learning import Learned, learn, prepare
from covdash.modelling.model import RiskModel
from covdash.modelling.recipe import Recipe
from covdash.modelling.tree_outline import outline

IMPORTANCE_ROWS = 100


def fit(cohort: Cohort, recipe: Recipe | str = "recommended", seed: int = 0) -> RiskModel:
    """A model with no validation on its card. `run_analysis` gives one that has it."""
    recipe = Recipe(family=recipe) if isinstance(recipe, str) else recipe
    with one_thread_each():
        return described(learn(prepare(cohort, recipe, seed), recipe, seed), cohort, recipe, seed)


def described(learned: Learned, cohort: Cohort, recipe: Recipe, seed: int) -> RiskModel:
    scorer = learned.scorer
    sample = np.random.default_rng(seed).choice(cohort.rows, min(cohort.rows, IMPORTANCE_ROWS), replace=False)
    importance = scorer.explain(cohort.frame.iloc[sample]).contributions.abs().mean()
    numbers = cohort.frame[[v.name for v in scorer.encoder.variables if v.kind == "numeric"]]
    lowest, highest = numbers.min().dropna(), numbers.max()
    profiles = profile(cohort.frame, scorer.encoder.variables, cohort.person)
    card = Card(
        cohort=cohort.name,
        fingerprint=cohort.fingerprint,
        patients=cohort.patients,
        rows=cohort.rows,
        events=cohort.events,
        ranges={name: (low, highest[name]) for name, low in lowest.items()},
        importance=importance.sort_values(ascending=False, kind="stable").to_dict(),
        profile=profiles,
        gini=learned.gini,
        tree=outline(scorer, {name for name, seen in profiles.items() if seen.missing})
        if recipe.family == "tree"
        else (),
        tuned=learned.tuned,
        review=cohort.review.restrict_to(scorer.encoder.variables),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=versions(),
        seed=seed,
    )
    return RiskModel(
        name=recipe.title,
        synthetic=cohort.synthetic,
        outcome=cohort.outcome,
        timeline=cohort.timeline,
        recipe=recipe,
        card=card,
        scorer=scorer,
    )


def versions() -> dict[str, str]:
    """Of the packages that a result depends on."""
    import xgboost

    named = {name: version(name) for name in ("covdash", "numpy", "pandas", "scikit-learn")}
    return {**named, "xgboost": xgboost.__version__}
