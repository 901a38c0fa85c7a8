"""Names such as "Older, hospitalised", from what sets each cluster apart."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.schema import Variable
from covdash.cohort.words import capitalised, in_sentence, level_key, listed
from covdash.forms.encoder import Encoder, Input

NOTABLE = 0.4
"""The smallest difference from the other clusters, in standard deviations, that a name mentions."""
TRAITS = 3
FEWEST_KNOWN = 5
SPARSE = "few values recorded"
ORDINARY = "Much like the whole cohort"
YES, NO = ("yes", "1", "present"), ("no", "0", "absent")

F = NDArray[np.float64]


def standard_ranks(values: F) -> F:
    """Ranks with mean 0 and SD 1, which a long tail cannot throw. For a yes-or-no, the standardised value."""
    ranks = pd.Series(values).rank()
    return ((ranks - ranks.mean()) / (ranks.std(ddof=0) or 1)).to_numpy()


def cluster_names(
    x: F, encoder: Encoder, owners: NDArray[np.int64], labels: NDArray[np.int64], k: int
) -> tuple[str, ...]:
    traits: list[dict[int, tuple[float, str]]] = [{} for _ in range(k)]
    sizes, recorded = np.bincount(labels, minlength=k), ~np.isnan(x[:, owners >= 0])
    for c in np.flatnonzero(np.bincount(labels, recorded.mean(axis=1), k) / sizes < recorded.mean() / 2):
        traits[c][-1] = 3.0, SPARSE  # as telling as a difference of 3 SD
    for j in np.flatnonzero(owners >= 0):
        known = ~np.isnan(x[:, j])
        values, group = x[known, j], labels[known]
        counts = np.bincount(group, minlength=k)
        gaps = np.bincount(group, standard_ranks(values), k) / np.maximum(counts, 1)
        gaps *= len(values) / np.maximum(len(values) - counts, 1)
        means = np.bincount(group, values, k) / np.maximum(counts, 1)
        marks = bool(np.isin(values, (0, 1)).all())
        # A test that few of a cluster had says little about the cluster.
        strengths = np.abs(gaps) * np.sqrt(counts / sizes)
        for c in np.flatnonzero((strengths >= NOTABLE) & (counts >= FEWEST_KNOWN)):
            variable, more = encoder.variables[owners[j]], bool(gaps[c] > 0)
            words = _share(variable, encoder.inputs[j], more, means[c]) if marks else _size(variable, more)
            if words and strengths[c] > traits[c].get(owners[j], (0, ""))[0]:
                traits[c][owners[j]] = strengths[c], words
    names = []
    for found in traits:
        ranked = sorted(found.values(), reverse=True)
        leading = dict.fromkeys(words for strength, words in ranked if strength >= ranked[0][0] / 3)
        name = _joined(list(leading)[:TRAITS]) or ORDINARY
        names.append(capitalised(name))
    return tuple(names)


def _joined(traits: list[str]) -> str:
    """Traits that point one way share their word: "higher urea and creatinine, older"."""
    phrases: dict[str, list[str]] = {}
    for trait in traits:
        way, _, what = trait.partition(" ")
        opening, rest = (f"{way} ", what) if way in ("higher", "lower") else (trait, "")
        phrases.setdefault(opening, []).append(rest)
    return ", ".join(opening + listed(rests) for opening, rests in phrases.items())


def _bare(variable: Variable) -> str:
    return in_sentence(
        re.sub(rf"\s*[\[(]{re.escape(variable.unit)}[\])]$", "", variable.label) or variable.label
    )


def _size(variable: Variable, more: bool) -> str:
    if re.match(r"(?i)(patient )?age\b", variable.label):
        return "older" if more else "younger"
    lower, higher = ("earlier", "later") if variable.kind == "date" else ("lower", "higher")
    return f"{higher if more else lower} {_bare(variable)}"


def _share(variable: Variable, column: Input, more: bool, share: float) -> str:
    """Words for a 0/1 column. A trait is stated flatly only where at least four in five have it."""
    label, level = _bare(variable), next(iter(column.codes or {"1": 1}))
    if len(variable.levels) == 2 and (level_key(level) in NO or not (more or level_key(level) in YES)):
        level, more, share = variable.levels[0], not more, 1 - share
    if level_key(level) in YES and len(variable.levels) <= 2:
        trait = label
    elif more:
        is_sex = level_key(level) in ("male", "female") and re.search(r"(?i)sex|gender", label)
        trait = level_key(level) if is_sex else f"{label} {level}"
    else:
        return ""
    ever, trait = trait.startswith("ever "), trait.removeprefix("ever ")
    if more:
        return trait if share >= 0.8 else f"mostly {trait}" if share > 0.6 else f"more often {trait}"
    if share > 0.2:
        return f"less often {trait}"
    return f"{'not' if ever or trait.endswith('ed') or trait.startswith(('on ', 'in ')) else 'no'} {trait}"
