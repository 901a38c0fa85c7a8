"""A model's risk for one profile as two variables change, and how many patients are like each cell."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.cohort.cohort import Cohort
from covdash.cohort.describe_profile import as_numbers
from covdash.cohort.describe_words import number, share_text
from covdash.cohort.schema import Variable
from covdash.cohort.words import quoted
from covdash.errors import InputError
from covdash.modelling.fitting import fit
from covdash.modelling.model import RiskModel
from covdash.modelling.recipe import Recipe
from covdash.values import Progress, silent

FEWEST_SIMILAR = 10
MOST_LEVELS = 12
STEPS = 7
NEAR = 0.25
"""A patient's number is like the profile's within this share of the cohort on either side."""

type Setting = str | float | pd.Timestamp


@dataclass(frozen=True, eq=False)
class Axis:
    values: list[Setting]
    titles: list[str]
    cell: NDArray[np.int64]
    """Each row's position on the axis, or -1."""


def grid_network(cohort: Cohort, progress: Progress = silent) -> RiskModel:
    """The neural network that the published grids come from, fitted to all rows."""
    progress(0, "Fitting the network")
    return fit(cohort, Recipe(family="neural-net"))


def typical(cohort: Cohort, model: RiskModel) -> dict[str, Setting]:
    """The median or commonest value of each of the model's variables that was ever recorded."""
    if absent := [variable.name for variable in model.variables if variable.name not in cohort.frame]:
        raise InputError(
            f"The model needs {quoted(absent)}, which this cohort lacks. Use a model trained on it."
        )
    found: dict[str, Setting] = {}
    for variable in model.variables:
        values = cohort.frame[variable.name].dropna()
        if len(values):
            counted = variable.kind == "categorical"
            found[variable.name] = (
                values.mode().iloc[0] if counted else values.quantile(0.5, interpolation="lower")
            )
    return found


def risk_grid(
    model: RiskModel,
    cohort: Cohort,
    across: str,
    down: str,
    profile: Mapping[str, Setting] | None = None,
    fewest: int = FEWEST_SIMILAR,
) -> pd.DataFrame:
    """`across`, `down`, `risk`, and the number of `similar` people: in the cell, and near the profile.

    Variables outside the profile are held at typical values. A cell with under `fewest` is not `supported`.
    """
    usual, variables = typical(cohort, model), {variable.name: variable for variable in model.variables}
    profile = {name: value for name, value in (profile or {}).items() if name not in (across, down)}
    if unknown := [name for name in (across, down, *profile) if name not in usual]:
        raise InputError(f"The model does not use {quoted(unknown)}. Choose among {quoted(usual, most=20)}.")
    if across == down:
        raise InputError(f"“{across}” is on both sides of the grid. Choose two different variables.")
    columns, rows = (_axis(cohort.frame[name], variables[name]) for name in (across, down))
    line, column = np.divmod(np.arange(len(rows.values) * len(columns.values)), len(columns.values))

    cells = cohort.frame.iloc[np.zeros(len(line), int)][list(variables)].reset_index(drop=True)
    varied = {across: [columns.values[i] for i in column], down: [rows.values[i] for i in line]}
    for name, value in (usual | profile | varied).items():
        if name in profile and variables[name].kind == "categorical" and value not in variables[name].levels:
            raise InputError(
                f"“{name}” has no level “{value}”. Choose among {quoted(variables[name].levels)}."
            )
        cells[name] = pd.Series(value, cells.index, cohort.frame[name].dtype)

    alike = (columns.cell >= 0) & (rows.cell >= 0)
    for name, value in profile.items():
        alike &= _near(cohort.frame[name], value)
    cell = (rows.cell * len(columns.values) + columns.cell)[alike]
    similar = np.bincount(np.unique(cohort.person[alike] * len(line) + cell) % len(line), minlength=len(line))
    return pd.DataFrame(
        {
            "across": np.array(columns.titles)[column],
            "down": np.array(rows.titles)[line],
            "risk": model.risk(cells),
            "similar": similar,
            "supported": similar >= fewest,
        }
    )


def _near(values: pd.Series, value: Setting) -> NDArray[np.bool_]:
    if isinstance(values.dtype, pd.CategoricalDtype) or values.nunique() <= STEPS:
        return (values == value).to_numpy()
    if not values.min() <= value <= values.max():
        return np.zeros(len(values), bool)
    place = ((values < value).sum() + (values <= value).sum()) / (2 * values.count())
    return (((values.rank(pct=True) - place).abs() <= NEAR) | (values == value)).to_numpy()


def _axis(values: pd.Series, variable: Variable) -> Axis:
    if variable.kind == "categorical":
        common = values.value_counts().index[:MOST_LEVELS]
        levels = [level for level in variable.levels if level in common]
        return Axis(list(levels), levels, values.cat.set_categories(levels).cat.codes.to_numpy(np.int64))
    numbers = as_numbers(values).to_numpy()
    numbers = np.floor(numbers) if variable.kind == "date" else numbers
    points = np.unique(numbers[~np.isnan(numbers)])
    if len(points) <= STEPS:
        cell = pd.Index(points).get_indexer(numbers)
    else:
        low, high = np.nanquantile(numbers, [0.025, 0.975])
        low, high = (low, high) if low < high else (points[0], points[-1])
        step = _round_step((high - low) / STEPS, whole=bool((points % 1 == 0).all()))
        # Rounding may reach half a step beyond the middle 95%, but never beyond the values that occur.
        first = max(np.round(low / step), np.ceil(points[0] / step))
        last = min(np.round(high / step), np.floor(points[-1] / step))
        cell = (
            np.nan_to_num(np.floor(numbers / step + 0.5) - first, nan=-1).clip(-1, STEPS * 2).astype(np.int64)
        )
        points = np.arange(first, last + 1) * step + 0.0
        cell[cell >= len(points)] = -1
    if variable.kind == "date":
        return Axis(list(pd.to_datetime(points, unit="D")), [number(day, "date") for day in points], cell)
    return Axis(points.tolist(), [f"{point:,.10g}" for point in points], cell)


def _round_step(least: float, *, whole: bool) -> float:
    step = min(
        step for step in 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10]) if step >= 0.75 * least
    )
    return float(max(step, 1) if whole else step)


def grid_finding(grid: pd.DataFrame, across: str, down: str, outcome: str = "death") -> str:
    """`across` and `down` are the variables' labels. Only cells with enough similar patients are quoted."""
    supported = grid[grid["supported"]].sort_values("risk")
    if supported.empty:
        return (
            "Too few patients are like any cell of this grid to trust it. Fix fewer variables in the profile."
        )
    lowest, highest = (
        f"{share_text(cell['risk'])} ({across}: {cell['across']}; {down}: {cell['down']})"
        for cell in (supported.iloc[0], supported.iloc[-1])
    )
    span = f"runs from {lowest} to {highest}" if len(supported) > 1 else f"is {highest}"
    thin = len(grid) - len(supported)
    grey = f" Grey, because too few patients are like them: {thin} of the {len(grid)} cells."
    return f"For this profile the model's risk of {outcome} {span}.{grey * bool(thin)}"
