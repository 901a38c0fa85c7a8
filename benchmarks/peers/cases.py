"""The cases as the Python peers read them."""

import pandas as pd


def read_cases() -> tuple[pd.DataFrame, pd.Series]:
    """With any date as a number of days, which is how covdash and R use it; and each row's fold."""
    cases = pd.read_csv("cases.csv")
    if "episode_date" in cases:
        cases["episode_date"] = (pd.to_datetime(cases["episode_date"]) - pd.Timestamp("2020-01-01")).dt.days
    return cases, pd.read_csv("folds.csv")["fold"]
