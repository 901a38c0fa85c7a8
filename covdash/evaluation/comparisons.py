"""Paired differences between models, on the rows that both predicted."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from covdash.evaluation.by_split import each_split
from covdash.evaluation.delong import delong_test, influence
from covdash.evaluation.held_out import HeldOut, Mask
from covdash.evaluation.intervals import FEWEST_FOR_INTERVAL, Estimate, Interval
from covdash.evaluation.metrics import Judged
from covdash.evaluation.resampling import Resamples
from covdash.evaluation.tally import Numbers

COMPARED = ("auroc", "auprc", "auroc_worst", "auprc_worst", "brier")
FEWEST_SPLITS = 6
"""With fewer, Wilcoxon's test cannot reach 0.05 whatever the results."""
OVERLAP = "Splits share training patients, so this test overstates certainty."


@dataclass(frozen=True, eq=False)
class Contender:
    """What a comparison needs of one model: far smaller than its predictions."""

    estimates: dict[str, Estimate]
    fewest: dict[str, int]
    influence: Numbers | None
    """Where each person has one prediction."""
    by_split: dict[str, dict[int, float]]
    counts: dict[str, int]


def contender(judged: Judged, splits: pd.DataFrame | None = None) -> Contender:
    """`splits` is the model's split table, where that has been made already."""
    held = judged.held
    estimates = _compared(judged)
    if splits is None:
        parts = {split: _compared(Judged(part)) for split, part in each_split(held)}
        by_split = {name: {split: part[name].value for split, part in parts.items()} for name in estimates}
    else:
        by_split = {
            name: splits[splits["metric"] == name].set_index("split")["estimate"].to_dict()
            for name in estimates
        }
    return Contender(
        estimates,
        {name: judged.fewest(name) for name in estimates},
        influence(held) if held.independent and held.fewest >= FEWEST_FOR_INTERVAL else None,
        by_split,
        held.counts,
    )


def _compared(judged: Judged) -> dict[str, Estimate]:
    return {
        name: found for name, found in (judged.discrimination | judged.errors).items() if name in COMPARED
    }


def comparison_table(
    held: dict[str, HeldOut], contenders: dict[str, Contender], resamples: Resamples
) -> pd.DataFrame:
    """Every pair, as `model` minus `other`, in the order of `held`."""
    size = 1 + max(int(one.row.max(initial=0)) for one in held.values())
    covered = {model: np.bincount(one.row, minlength=size) > 0 for model, one in held.items()}
    narrowed: dict[tuple[str, bytes], Contender] = {}

    def on(model: str, shared: Mask) -> Contender:
        if shared.sum() == held[model].rows:
            return contenders[model]
        key = model, np.packbits(shared).tobytes()
        if key not in narrowed:
            narrowed[key] = contender(Judged(held[model].take(shared[held[model].row]), resamples))
        return narrowed[key]

    lines = []
    for model, other in combinations(held, 2):
        shared = covered[model] & covered[other]
        names = {"model": model, "other": other}
        lines += [
            names | line for line in _pair(on(model, shared), on(other, shared), held[model].worst == 1)
        ]
    return pd.DataFrame(lines)


def _pair(first: Contender, second: Contender, binary: bool) -> list[dict[str, object]]:
    lines: list[dict[str, object]] = []
    for metric, one in first.estimates.items():
        two = second.estimates[metric]
        difference = one.value - two.value
        is_auroc = metric == ("auroc" if binary else "auroc_worst")
        if np.isnan(difference):
            if not is_auroc:
                continue
            tests = {"bootstrap": (Interval(np.nan, reason=one.reason or two.reason), np.nan)}
        elif is_auroc and first.influence is not None and second.influence is not None:
            tests = {"delong": delong_test(difference, first.influence, second.influence)}
        else:
            tests = {"bootstrap": _bootstrap_test(one, two, first.fewest[metric])}
        gaps = np.array(
            [
                value - second.by_split[metric].get(split, np.nan)
                for split, value in first.by_split[metric].items()
            ]
        )
        if np.isfinite(gaps).sum() >= FEWEST_SPLITS:
            tests["wilcoxon"] = _wilcoxon_test(gaps[np.isfinite(gaps)])
        for method, (interval, p) in tests.items():
            lines.append(
                {"metric": metric, "method": method, **interval._asdict(), "p_value": p, **first.counts}
            )
    return lines


def _bootstrap_test(one: Estimate, two: Estimate, fewest: int) -> tuple[Interval, float]:
    """The p-value is the level at which the percentile interval would just reach zero."""
    assert one.moves is not None and two.moves is not None
    difference, moves = one.value - two.value, one.moves - two.moves
    interval = Estimate(difference, moves, bounds=(-1, 1)).interval(fewest)
    if np.isnan(interval.low):
        return interval, np.nan
    drawn = difference + moves[np.isfinite(moves)]
    beyond = min((drawn <= 1e-12).sum(), (drawn >= -1e-12).sum())
    return interval, min(1.0, 2 * (beyond + 1) / (len(drawn) + 1))


def _wilcoxon_test(gaps: Numbers) -> tuple[Interval, float]:
    from scipy.stats import wilcoxon

    gaps = gaps.round(12)
    moved = np.abs(gaps[gaps != 0])
    # Left to itself, SciPy meets ties in a small sample with a slow permutation test.
    method = "exact" if len(moved) <= 50 and len(np.unique(moved)) == len(moved) else "asymptotic"
    p = float(wilcoxon(gaps[gaps != 0], method=method).pvalue) if len(moved) else 1.0
    return Interval(float(gaps.mean()), reason=f"Mean over {len(gaps)} splits. {OVERLAP}"), p


def against(comparisons: pd.DataFrame, model: str) -> pd.DataFrame:
    """The comparisons of one model, each turned to read as that model minus the other."""
    behind = comparisons[comparisons["other"] == model]
    turned = behind.assign(
        model=model,
        other=behind["model"],
        estimate=-behind["estimate"],
        low=-behind["high"],
        high=-behind["low"],
    )
    return pd.concat([turned, comparisons[comparisons["model"] == model]], ignore_index=True)


def main_comparisons(comparisons: pd.DataFrame, model: str) -> pd.DataFrame:
    """One difference in AUROC against each other model: the macro average where both have one."""
    table = against(comparisons, model)
    return table[
        table["metric"].isin(("auroc", "auroc_worst")) & (table["method"] != "wilcoxon")
    ].drop_duplicates("other")
