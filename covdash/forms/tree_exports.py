"""From trees as they are grown to the portable form."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covdash.forms.trees import LARGEST, Trees


def joined(trees: Sequence[dict[str, NDArray[Any]]], width: int) -> Trees:
    """Each tree has the arrays of `Trees`, with its nodes numbered from 0."""
    sizes = [len(tree["feature"]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    arrays = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    leaf = arrays["feature"] < 0
    for side in ("left", "right"):
        arrays[side] = np.where(leaf, -1, arrays[side] + np.repeat(roots, sizes))
    arrays["threshold"] = np.where(leaf, 0, np.clip(arrays["threshold"], -LARGEST, LARGEST))
    # Rows are compared as float32, so the float32 at or below a threshold sends them the same way.
    nearest = arrays["threshold"].astype(np.float32)
    arrays["threshold"] = np.where(nearest > arrays["threshold"], np.nextafter(nearest, -LARGEST), nearest)
    return Trees(width=width, roots=roots, **arrays)


def from_xgboost(booster: Any) -> Trees:
    """The leaves add up to the booster's margin, less its base score."""
    trees = []
    for tree in json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
        conditions = np.array(tree["split_conditions"], np.float32)
        left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
        # Stored in float32, a node's weight is only nearly the sum of its children's.
        cover = [max(weight, 1e-6) for weight in tree["sum_hessian"]]
        for node in np.flatnonzero(left >= 0)[::-1].tolist():
            cover[node] = cover[left[node]] + cover[right[node]]
        trees.append(
            {
                "feature": np.where(left < 0, -1, tree["split_indices"]),
                # XGBoost goes left below its threshold: at or under the float32 just before it.
                "threshold": np.nextafter(conditions, np.float32(-np.inf)),
                "missing_left": np.array(tree["default_left"]),
                "left": left,
                "right": right,
                "value": np.where(left < 0, conditions, 0),
                "cover": np.array(cover),
            }
        )
    return joined(trees, booster.num_features())
