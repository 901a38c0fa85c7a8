from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from covdash.forms.blend import Vote
from covdash.forms.links import expit, logit
from covdash.modelling.family import Family, family_named, registry
from covdash.modelling.recalibration import held_out_scores
from covdash.modelling.training import Fitted, Training
from covdash.values import Value

VOTERS = 3


class Settings(Value):
    kind: Literal["heterogeneous", "homogeneous"] = Field(
        "heterogeneous", description="The best three families, or three variants of the best one."
    )
    candidates: tuple[str, ...] = Field(
        ("logistic", "gam", "forest", "xgboost", "svm"), min_length=1, description="Families to choose from."
    )

    @field_validator("candidates")
    @classmethod
    def _can_vote(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        able = [name for name, family in registry().items() if family.variants]
        if not set(names) <= set(able):
            raise ValueError(f"choose from {', '.join(able)}")
        return names


def _candidate(name: str, training: Training, given: dict[str, object]) -> Fitted:
    family = family_named(name)
    settings = family.settings(**given)
    fitted = family.fit(training, settings)
    if fitted.held_out is None:
        return replace(
            fitted, held_out=held_out_scores(training, lambda part: family.fit(part, settings).form)
        )
    return fitted


def fit(training: Training, settings: Settings) -> Fitted:
    from sklearn.metrics import roc_auc_score

    fits = {name: _candidate(name, training, {}) for name in settings.candidates}
    ranked = sorted(fits, key=lambda name: -roc_auc_score(training.held_out, fits[name].held_out))
    if settings.kind == "heterogeneous":
        names = ranked[:VOTERS]
        voters = [fits[name] for name in names]
    else:
        names = [ranked[0]] * VOTERS
        variants = family_named(ranked[0]).variants
        voters = [fits[ranked[0]], *(_candidate(ranked[0], training, dict(given)) for given in variants)]
    form = Vote(width=training.x.shape[1], members=tuple(voter.form for voter in voters))
    held_out = logit(expit(np.array([voter.held_out for voter in voters])).mean(axis=0))
    return Fitted(form, held_out, {"members": " + ".join(names)})


FAMILY = Family(
    title="Soft-voting ensemble",
    description="The mean risk of three models, chosen by their AUROC inside the training data.",
    settings=Settings,
    fit=fit,
    position=120,
    cost=2.6,
    paper={
        "kind": "homogeneous",
        "candidates": ("logistic", "tree", "forest", "xgboost", "svm", "neural-net"),
    },
)
