"""Finding the inputs of NEWS2 and the 4C score among a cohort's or a patient's columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from covdash.analysis.clinical_scores import FOUR_C, INPUTS, NEWS2
from covdash.cohort.catalogue import CONCEPTS, convert, propose_measure, recognise
from covdash.cohort.cohort import Cohort
from covdash.cohort.schema import Measure
from covdash.cohort.words import level_key, named

AGE_NAME = r"^(patient )?age( (in )?(years?|yrs?|y))?( (at|on) admission( years)?)?$"
SEX_NAME = r"^(sex|gender)( at birth)?$"
_COMORBIDITIES_NAME = r"^((number|no|num|n) (of )?comorbidities|comorbidit(ies|y) (count|number|n))$"
_CONSCIOUSNESS_NAME = r"^(ac?vpu|(level of )?consciousness)$"
_ANSWERS = {"no": 0, "yes": 1, "0": 0, "1": 1}
_WORDS = {
    "male": {"female": 0, "male": 1, "woman": 0, "man": 1},
    "on_oxygen": {**_ANSWERS, "air": 0, "room air": 0, "oxygen": 1},
    "alert": {"a": 1, "alert": 1}
    | dict.fromkeys(("c", "v", "p", "u", "confused", "confusion", "voice", "pain", "unresponsive"), 0),
}
_OXYGEN_ABOVE = {"fio2": ("%", 21), "oxygen_flow": ("L/min", 0)}


def score_inputs(values: pd.DataFrame, measures: Sequence[Measure]) -> pd.DataFrame:
    """Those of `INPUTS` that are there, in the scores' units. `measures` say what the vitals and labs are.

    A value whose unit is in doubt is not used, and nor is sex as a number, since either could be 1.
    """
    found: dict[str, pd.Series] = {}

    def offer(key: str, column: pd.Series) -> None:
        found[key] = found[key].fillna(column) if key in found else column.astype(float)

    for name in values:
        column, concept = values[name], recognise(str(name))
        if is_numeric_dtype(column):
            if named(name, AGE_NAME):
                offer("age", column)
            elif named(name, _COMORBIDITIES_NAME):
                offer("comorbidities", column)
        elif named(name, SEX_NAME):
            offer("male", _coded(column, "male"))
        elif named(name, _CONSCIOUSNESS_NAME):
            offer("alert", _coded(column, "alert"))
        elif concept and concept.key == "on_oxygen":
            offer("on_oxygen", _coded(column, "on_oxygen"))
    for measure in sorted(measures, key=lambda measure: measure.concept in _OXYGEN_ABOVE):
        key = measure.concept or ""
        usable = measure.name in values and is_numeric_dtype(values[measure.name])
        if not (usable and key in CONCEPTS and CONCEPTS[key].unit(measure.unit)):
            continue
        column, item = values[measure.name], "urea" if key == "bun" else key
        if measure.plausible:
            column = column.where(column.between(*measure.plausible))
        if key in _OXYGEN_ABOVE:
            unit, air = _OXYGEN_ABOVE[key]
            offer(
                "on_oxygen",
                (convert(column, key, measure.unit, unit) > air).astype(float).where(column.notna()),
            )
        elif key == "on_oxygen":
            offer(key, column.where(column.isin((0, 1))))
        elif item in INPUTS:
            offer(item, convert(column, key, measure.unit, INPUTS[item][1] or measure.unit))
    return pd.DataFrame(found, index=values.index)


def _coded(words: pd.Series, key: str) -> pd.Series:
    given = words.astype("category").cat
    codes = [_WORDS[key].get(level_key(str(level)), np.nan) for level in given.categories]
    return pd.Series(np.array([*codes, np.nan])[given.codes], words.index)


def clinical_scores(cohort: Cohort) -> pd.DataFrame:
    """Points for each row, NaN where an item is missing, for each score that some row is complete for.

    On patient-days NEWS2 takes each item's latest daily value. The 4C score takes the first day's, and is
    offered only for death in the stay, which is what it predicts.
    """
    latest = {v.name: v.measure for v in cohort.variables if v.statistic in ("last", "admission")}
    static = [variable.name for variable in cohort.variables if not variable.measure]
    values = pd.concat([cohort.frame[[*static, *latest]].rename(columns=latest), cohort.context], axis=1)
    values = values.loc[:, ~values.columns.duplicated()]
    measures = [m for m in cohort.timeline.measures if m.name in latest.values()] if cohort.timeline else []
    measures += [
        propose_measure(name, values[name])
        for name in values
        if name not in latest.values() and recognise(name) and is_numeric_dtype(values[name])
    ]
    inputs = score_inputs(values, measures)
    totals = {}
    if {"respiratory_rate", "on_oxygen", "systolic"} <= set(inputs):
        totals[NEWS2.name] = NEWS2.total(inputs)
    if {"comorbidities", "urea"} <= set(inputs):
        if cohort.timeline is None or cohort.days is None:
            totals[FOUR_C.name] = FOUR_C.total(inputs)
        elif cohort.timeline.windowing.target == "stay":
            first = FOUR_C.total(inputs).where(cohort.days["day"] == 1)
            totals[FOUR_C.name] = first.groupby(cohort.ids, observed=True).transform("max")
    return pd.DataFrame(totals, index=cohort.frame.index).dropna(axis=1, how="all")
