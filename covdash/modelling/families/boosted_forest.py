import numpy as np
from pydantic import Field

from covdash.forms.blend import Blend
from covdash.forms.trees import Trees
from covdash.modelling.family import Family
from covdash.modelling.growing import Grower, Rules, Tree, averaged, gini_shares
from covdash.modelling.recalibration import calibrated_loss, recalibrated
from covdash.modelling.training import Fitted, Training
from covdash.values import Value

PULL = 20.0
TREE_ROWS = 3_000
PATIENCE = 4


class Settings(Value):
    rounds: int = Field(40, ge=1, le=200, description="Most forests, each correcting those before.")
    rate: float = Field(0.5, gt=0, le=1, description="Learning rate.")
    trees: int = Field(6, ge=1, le=200, description="Trees in each forest.")
    depth: int = Field(3, ge=1, le=8, description="Depth of each tree.")


class AdaBoost:
    """Real AdaBoost (SAMME.R): each forest adds its log-odds, and the rows it got wrong then weigh more."""

    def __init__(self, training: Training, settings: Settings) -> None:
        self.x, self.y, self.grower = training.x, training.y, Grower.of(training.x, training.y)
        self.settings, self.rng = settings, np.random.default_rng(training.seed)
        self.rules = Rules(int(self.x.shape[1] ** 0.5), leaf=5, depth=settings.depth, pull=PULL)
        self.trees: list[Tree] = []
        self.score = np.full(len(self.y), np.log(self.y.sum() / (~self.y).sum()))

    def step(self) -> Trees:
        margin = np.where(self.y, -self.score, self.score) / 2
        weight, count = np.exp(margin - margin.max()), self.settings.trees
        # Drawing rows by weight is the forest's bootstrap and AdaBoost's reweighting at once.
        draws = self.rng.choice(len(weight), (count, min(len(weight), TREE_ROWS)), p=weight / weight.sum())
        self.trees += [self.grower.grow(rows, self.rules, self.rng.integers(2**31))[0] for rows in draws]
        forest = averaged(self.trees[-count:], self.x.shape[1])
        self.score += self.settings.rate * forest.score(self.x)
        return forest


def fit(training: Training, settings: Settings) -> Fitted:
    inner = [
        (AdaBoost(training.take(fitted), settings), training.x[judged]) for fitted, judged in training.folds
    ]
    scores, best = np.zeros(len(training.held_out)), (np.inf, 0, np.empty(0))
    for rounds in range(1, settings.rounds + 1):
        scores = scores + settings.rate * np.concatenate([boost.step().score(x) for boost, x in inner])
        if (loss := calibrated_loss(training, scores)) < best[0]:
            best = (loss, rounds, scores)
        elif (rounds - best[1]) * settings.rate >= PATIENCE / 2:
            break
    _, rounds, held_out = best
    final = AdaBoost(training, settings)
    for _ in range(rounds):
        final.step()
    width = training.x.shape[1]
    form = Blend.of([averaged(final.trees, width)], [settings.rate * rounds])
    return recalibrated(Fitted(form, held_out, {"rounds": rounds}, gini_shares(final.trees, width)), training)


FAMILY = Family(
    title="Boosted forest (AdaBoost)",
    description="Small forests in turn, each attending to the patients that the others got wrong.",
    settings=Settings,
    fit=fit,
    position=70,
    cost=0.5,
    effort=lambda settings: settings.trees * min(settings.rounds, 10 / settings.rate),
    paper={"rounds": 50, "rate": 0.01, "trees": 100, "depth": 2},
    variants=({"depth": 2}, {"depth": 4}),
)
