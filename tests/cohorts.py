"""Small synthetic cohorts built directly, with a known truth."""

import numpy as np
import pandas as pd
from scipy.special import expit

from covdash.cohort.cohort import Cohort
from covdash.cohort.review import PredictorReview
from covdash.cohort.schema import Outcome, Variable


def cohort_of(frame, y, person=None, levels=("Survived", "Died"), context=None):
    frame = frame.reset_index(drop=True).copy()
    variables = []
    for name in frame:
        if pd.api.types.is_datetime64_any_dtype(frame[name]):
            variables.append(Variable(name=name, label=name, kind="date"))
        elif pd.api.types.is_numeric_dtype(frame[name]):
            frame[name] = frame[name].astype(float)
            variables.append(Variable(name=name, label=name, kind="numeric"))
        else:
            frame[name] = frame[name].astype("category")
            found = tuple(frame[name].cat.categories)
            variables.append(Variable(name=name, label=name, kind="categorical", levels=found))
    person = np.arange(len(frame)) if person is None else np.asarray(person)
    return Cohort(
        name="test",
        frame=frame,
        variables=tuple(variables),
        y=np.asarray(y, dtype=np.int8),
        outcome=Outcome(column="outcome", label="death", levels=levels),
        person=person.astype(np.int64),
        context=pd.DataFrame(index=frame.index) if context is None else context,
        ids=pd.Series(person).astype(str),
        synthetic=True,
        review=PredictorReview(confirmed=True),
    )


def mixed_cohort(rows=600, seed=0, levels=("Survived", "Died")):
    """Numbers, categories and gaps. Age, CRP and sex raise the risk; ward and noise do not."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.normal(65, 15, rows).round(),
            "CRP [mg/L]": rng.lognormal(4, 0.8, rows).round(1),
            "noise": rng.normal(size=rows),
            "sex": rng.choice(["F", "M"], rows),
            "ward": rng.choice(["<50", "A", "B"], rows),
        }
    )
    score = (frame["age"] - 65) / 12 + np.log(frame["CRP [mg/L]"]) - 4 + 0.6 * (frame["sex"] == "M")
    cuts = [1.6] if len(levels) == 2 else np.linspace(-1.2, 2, len(levels) - 1)
    chance = rng.random(rows)
    y = sum((chance < expit(score - cut)).astype(int) for cut in cuts)
    frame.loc[rng.random(rows) < 0.1, "CRP [mg/L]"] = np.nan
    frame.loc[rng.random(rows) < 0.05, "ward"] = None
    return cohort_of(frame, y, levels=levels)
