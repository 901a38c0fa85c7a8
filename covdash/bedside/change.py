"""Why two risks of one patient differ: yesterday's and today's, or today's and a what-if."""

import re
from dataclasses import dataclass

import pandas as pd

from covdash.bedside.forces import NOTICEABLE, Forces, largest_first, named
from covdash.bedside.wording import percent
from covdash.cohort.words import in_sentence, listed


@dataclass(frozen=True, eq=False)
class Change:
    before: Forces
    after: Forces
    titles: tuple[str, str]
    table: pd.DataFrame
    """For each clinical variable: `label`, `before`, `after`, `moved` (both in words) and `difference`.

    The differences are in log-odds, the largest first, and add up to the whole change.
    """


def change_between(before: Forces, after: Forces, titles: tuple[str, str]) -> Change:
    then, now = before.by_measure().table.set_index("name"), after.by_measure().table.set_index("name")
    then = then.loc[now.index]
    table = pd.DataFrame(
        {
            "label": now["label"],
            "before": then["value"],
            "after": now["value"],
            "moved": list(map(_moved, then["value"], now["value"], strict=True)),
            "difference": now["contribution"] - then["contribution"],
        }
    )
    return Change(before, after, titles, largest_first(table.reset_index(), "difference"))


def _moved(before: str, after: str) -> str:
    """ "113 → 84 mmHg": a unit is said once."""
    if before == after:
        return f"still {after}"
    then, now = (re.fullmatch(r"(-?[\d.]+)(.*)", value) for value in (before, after))
    return f"{then[1] if then and now and then[2] == now[2] else before} → {after}"


def change_sentence(change: Change, opening: str = "Since yesterday") -> str:
    before, after = percent(change.before.risk), percent(change.after.risk)
    if before == after:
        return f"{opening} the risk has stayed {'at ' * after[0].isdigit()}{after}."
    side = 1 if change.after.risk > change.before.risk else -1
    sentence = f"{opening} the risk has {'risen' if side > 0 else 'fallen'} from {before} to {after}"
    causes = change.table[side * change.table["difference"] >= NOTICEABLE].head(2)
    through = listed(map(named, causes["label"], causes["moved"], strict=True))
    return f"{sentence}, mostly through {through}." if through else f"{sentence}."


def what_if_sentence(change: Change, label: str, value: str) -> str:
    before, after = percent(change.before.risk), percent(change.after.risk)
    outcome = f"still be {after}" if before == after else f"be {after} instead of {before}"
    return f"If {in_sentence(label)} were {value}, the model's risk would {outcome}."
