import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from covdash.clusters.search import FEWEST_ROWS, best_k, owners_of, partitions, pool_of
from covdash.clusters.settings import MOST_CLUSTERS, TRIED, ClusterSettings
from covdash.forms.routed import Routed, Router
from covdash.forms.trees import Trees
from covdash.modelling.family import Family
from covdash.modelling.forests import grow_forest
from covdash.modelling.growing import LARGEST_LEAF, Rules
from covdash.modelling.recalibration import calibration
from covdash.modelling.training import Fitted, Training
from covdash.values import Value

FEWEST_EVENTS = 20
"""A cluster with fewer people on the rarer side of the outcome borrows a forest grown on everyone."""

F = NDArray[np.float64]


class Settings(Value):
    clusters: int | None = Field(
        None, ge=2, le=MOST_CLUSTERS, description="Number of clusters. Left empty, the silhouette chooses."
    )
    normalised: bool = Field(False, description="Divide each patient's proximities by their sum.")
    trees: int = Field(150, ge=10, le=2000, description="Number of trees for each cluster.")
    leaf: int = Field(10, ge=1, le=LARGEST_LEAF, description="Fewest rows in a leaf.")
    share: float = Field(0.5, gt=0, le=1, description="Share of patients for each tree; 1 is a bootstrap.")


def fit(training: Training, settings: Settings) -> Fitted:
    router = _router(training, settings)
    labels = router.assign(training.x) if router else np.zeros(len(training.y), np.int64)
    parts = {int(cluster): training.take(labels == cluster) for cluster in np.unique(labels)}
    own = [cluster for cluster, part in parts.items() if router and part.events >= FEWEST_EVENTS]
    serves = np.array([own.index(cluster) if cluster in own else len(own) for cluster in parts])

    members, scores, gini = [], np.empty(len(labels)), np.zeros(training.x.shape[1])
    for position in range(serves.max() + 1):
        served, borrowed = serves[labels] == position, position == len(own)
        forest, out_of_bag, shares = _forest(training if borrowed else parts[own[position]], settings)
        members.append(forest)
        scores[served] = out_of_bag[served] if borrowed else out_of_bag
        gini += shares * served.mean()
    width = training.x.shape[1]
    return Fitted(
        Routed(width=width, router=router, members=tuple(members), serves=serves)
        if router and own
        else members[0],
        scores[training.judged],
        {"clusters": len(parts), "clusters with a forest of their own": len(own)},
        gini,
    )


def _router(training: Training, settings: Settings) -> Router | None:
    """None where the rows are too few or too alike to cluster."""
    if len(training.x) < FEWEST_ROWS:
        return None
    found = partitions(
        training.x[pool_of(len(training.x), training.seed)],
        owners_of(training.encoder),
        [settings.clusters] if settings.clusters else TRIED,
        ClusterSettings(method="paper" if settings.normalised else "forest", seed=training.seed),
    )
    rule = found[best_k(found)].rule if found else None
    return rule if isinstance(rule, Router) else None


def _forest(training: Training, settings: Settings) -> tuple[Trees, F, F]:
    """A forest with its out-of-bag recalibration folded into the leaves, those scores, and Gini shares."""
    rules = Rules(int(training.x.shape[1] ** 0.5), settings.leaf)
    forest, out_of_bag, gini = grow_forest(training, rules, trees=settings.trees, share=settings.share)
    slope, intercept = calibration(training.y, out_of_bag)
    value = slope * forest.value + intercept / settings.trees
    return forest.model_copy(update={"value": value}), slope * out_of_bag + intercept, gini


FAMILY = Family(
    title="Clustered forest",
    description="Groups similar patients without their outcome, then grows a forest for each group.",
    settings=Settings,
    fit=fit,
    position=75,
    cost=0.9,
    paper={"normalised": True, "trees": 1000, "leaf": 1, "share": 1},
)
