"""A single tree in the clinic's words, for drawing."""

import numpy as np
import pandas as pd

from covdash.cohort.schema import Variable
from covdash.forms.blend import Blend
from covdash.forms.encoder import Input
from covdash.forms.links import expit
from covdash.forms.trees import LARGEST, Trees
from covdash.modelling.card import TreeNode
from covdash.modelling.scorer import Scorer


def outline(scorer: Scorer, incomplete: set[str]) -> tuple[TreeNode, ...]:
    """Parents come before their children. For `incomplete` variables, the rules say where gaps go."""
    form, encoder = scorer.stages[0], scorer.encoder
    if not (isinstance(form, Blend) and form.members and isinstance(tree := form.members[0], Trees)):
        return ()
    reached: dict[int, tuple[int | None, str]] = {0: (None, "All patients")}
    gaps = {0: set() if scorer.imputer else incomplete}
    inner = np.flatnonzero(tree.feature >= 0).tolist()
    for node in inner:
        column = tree.feature[node]
        variable = encoder.variables[encoder.owners[column]]
        rules = _rules(variable, encoder.inputs[column], float(tree.threshold[node]))
        for child, rule, left in zip((tree.left[node], tree.right[node]), rules, (1, 0), strict=True):
            gaps[child] = gaps[node] if tree.missing_left[node] == left else gaps[node] - {variable.name}
            also = variable.name in gaps[child] and not rule.endswith("missing")
            reached[int(child)] = (node, rule + " or missing" * also)
    risks = expit(form.intercept + form.weights[0] * tree.value)
    for node in reversed(inner):
        children = [tree.left[node], tree.right[node]]
        risks[node] = np.average(risks[children], weights=tree.cover[children])
    return tuple(
        TreeNode(parent=parent, rule=rule, rows=round(tree.cover[node]), risk=risks[node])
        for node, (parent, rule) in sorted(reached.items())
    )


def _rules(variable: Variable, column: Input, threshold: float) -> tuple[str, str]:
    label = variable.label
    if threshold >= LARGEST:
        return f"{label} known", f"{label} missing"
    if variable.kind == "date":
        day = f"{pd.Timestamp(0) + pd.Timedelta(days=threshold):%Y-%m-%d}"
        return f"{label} up to {day}", f"{label} after {day}"
    if column.codes is None:
        return f"{label} ≤ {threshold:.5g}", f"{label} > {threshold:.5g}"
    if column.ranked:
        below = max((rank, level) for level, rank in column.codes.items() if rank <= threshold)[1]
        return f"{label}: {below} or lower", f"{label}: above {below}"
    (marked,) = column.codes
    other = variable.levels[0] if len(variable.levels) == 2 else f"not {marked}"
    return f"{label}: {other}", f"{label}: {marked}"
