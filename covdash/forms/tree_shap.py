"""Exact path-dependent TreeSHAP, compiled.

A leaf adds to feature f its value times its share of training rows times the integral over t in (0, 1) of
(p_f - 1) * product over the path's other features g of (1 + (p_g - 1) t), where p is 0 if the row leaves
the path on that feature and otherwise one over the share of rows that stay on it. The integrand is a
polynomial, so Gauss-Legendre points and weights give it exactly.
"""

import numpy as np
from numba import njit

from covdash.forms.kernels import F, Index, Unsigned, goes_left


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def shap_values(
    x: F, roots: Index, feature: Index, threshold: F, missing_left: Index, children: Unsigned, cover: F,
    value: F, depth: int, points: F, weights: F,
) -> F:  # fmt: skip
    """`x` and the result are columns by rows. All rows walk each tree together, depth first.

    The products go `down` the path, and the leaves' sums come back `up`. The other arrays are also by level:
    `turn` is the child to enter next, and `earlier` the last level that was entered by the same feature.
    """
    out, rows = np.zeros(x.shape), x.shape[1]
    down, up = np.ones((depth + 1, len(points), rows)), np.zeros((depth + 1, len(points), rows))
    p, stays = np.ones(depth + 1), np.ones((depth + 1, rows))
    path, turn, earlier = np.zeros((3, depth + 1), np.int64)
    for root in roots:
        level, path[0], turn[0] = 0, root, 0
        while True:
            node = path[level]
            if feature[node] >= 0 and turn[level] < 2:
                side, column, last = turn[level], feature[node], level
                while last and feature[path[last - 1]] != column:
                    last -= 1
                turn[level] += 1
                level += 1
                child = children[node, side]
                share, worth = cover[child] / cover[node], value[child] if feature[child] < 0 else 0.0
                path[level], turn[level], earlier[level], p[level] = child, 0, last, p[last] / share
                edge, blanks = threshold[node], missing_left[node]
                for row in range(rows):
                    stays[level, row] = stays[last, row] * (goes_left(x[column, row], edge, blanks) == side)
                for q, t in enumerate(points):
                    scale = share / (1 + (p[last] - 1) * t)
                    staying, leaving = scale * (1 + (p[level] - 1) * t), scale * (1 - t)
                    for row in range(rows):
                        factor = leaving if stays[last, row] else share
                        product = down[level - 1, q, row] * (staying if stays[level, row] else factor)
                        down[level, q, row], up[level, q, row] = product, product * worth
            elif level:
                column, last = feature[path[level - 1]], earlier[level]
                for q, t in enumerate(points):
                    scale = weights[q] / (1 + (p[last] - 1) * t)
                    staying = scale * (p[level] - p[last]) / (1 + (p[level] - 1) * t)
                    leaving = -scale * p[last] / (1 - t)
                    for row in range(rows):
                        factor = leaving * stays[last, row]
                        out[column, row] += up[level, q, row] * (staying if stays[level, row] else factor)
                    for row in range(rows):
                        up[level - 1, q, row] += up[level, q, row]
                level -= 1
            else:
                break
    return out
