"""What the web pages and the slides agree on in setting a table."""

import pandas as pd

from covdash.report.pooling import HIDDEN


def is_figures(table: pd.DataFrame) -> list[bool]:
    """For each column, whether it mostly holds figures, which are set to the right. The first never is."""
    found = [False]
    for place in range(1, table.shape[1]):
        cells = table.iloc[:, place].astype("str")
        filled = cells[cells != ""]
        figures = filled.str.fullmatch(
            rf"(?s)(over |up to )?[<−+-]?\d.{{0,40}}|–|{HIDDEN}|reference|not estimable"
        )
        found.append(bool(figures.mean() > 0.6))
    return found
