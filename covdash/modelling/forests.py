"""Trees on samples of people, each judged on the people that it never saw."""

import numpy as np
from numpy.typing import NDArray

from covdash.forms.blend import Blend
from covdash.forms.trees import Trees
from covdash.modelling.growing import Grower, Rules, averaged, gini_shares
from covdash.modelling.recalibration import calibration
from covdash.modelling.training import Fitted, Training

DOUBT = 0.1
"""Without it, a mean of log-odds is ruled by how near zero the leaves with no deaths happen to be."""
MAX_TREE_ROWS = 50_000
"""Each tree of a forest sees at most this many rows. Different trees see different ones."""
MOST_SEEN = 0.9
"""A larger share would leave too few people out of bag to recalibrate on."""

F = NDArray[np.float64]


def grow_forest(training: Training, rules: Rules, *, trees: int, share: float) -> tuple[Trees, F, F]:
    """The forest, each row's log-odds from the trees that never saw its person, and the Gini shares.

    A tree takes `share` of the people. With 1 it draws them with replacement, as Breiman's forest does.
    """
    (rows, width), rng = training.x.shape, np.random.default_rng(training.seed)
    grower, who = Grower.of(training.x, training.y), np.unique(training.person, return_inverse=True)[1]
    people = int(who.max()) + 1
    drawn = max(2, round(people * min(share, MAX_TREE_ROWS / rows, 1 if share == 1 else MOST_SEEN)))
    grown, total, votes = [], np.zeros(rows), np.zeros(rows, np.int16)
    for _ in range(trees):
        chosen = rng.choice(people, drawn, replace=share == 1 or drawn > people, shuffle=False)
        counts = np.bincount(chosen, minlength=people)[who]
        left_out = counts == 0
        seen = np.flatnonzero(~left_out)
        tree, unseen, reached = grower.grow(
            seen.repeat(counts[seen]), rules, rng.integers(2**31), np.flatnonzero(left_out)
        )
        total += np.bincount(unseen, tree.log_odds(DOUBT)[reached], rows)
        votes += left_out
        grown.append(tree)
    forest = averaged(grown, width, DOUBT)
    overall = forest.value[forest.roots].sum()
    return forest, np.where(votes > 0, total / np.maximum(votes, 1), overall), gini_shares(grown, width)


def calibrated_forest(training: Training, rules: Rules, *, trees: int, share: float) -> Fitted:
    """The forest of `grow_forest`, recalibrated out of bag."""
    forest, out_of_bag, gini = grow_forest(training, rules, trees=trees, share=share)
    slope, intercept = calibration(training.y, out_of_bag)
    held_out = slope * out_of_bag[training.judged] + intercept
    return Fitted(Blend.of([forest], [slope], intercept), held_out, {"mtry": rules.tries}, gini)
