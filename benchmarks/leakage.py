"""The share of planted leaks that are caught, and the false-alarm rate on the same cohorts without them.

Every column but the outcome has a meaningless name, so only the data can give a leak away.
"""

from collections import defaultdict
from dataclasses import dataclass

import click
import numpy as np
import pandas as pd
from scipy.special import expit

from covdash.cohort.propose import build_proposal
from covdash.cohort.source import Source, Table

FIRST_DAY = pd.Timestamp("2020-01-01")


@dataclass(frozen=True)
class SimulatedCohort:
    baseline: pd.DataFrame
    """The outcome `died`, and predictors that are all known on the index date."""
    leaks: dict[str, pd.DataFrame]
    """For each kind of leak, the columns to add. The leak is named `q`."""


def simulate_cohort(seed: int) -> SimulatedCohort:
    """Size, mortality, effect sizes, censoring and the leaks' completeness all vary with `seed`."""
    rng = np.random.default_rng(seed)
    row_count = int(np.exp(rng.uniform(np.log(300), np.log(5000))))
    latent = rng.normal(size=(row_count, 5))
    log_hazard = latent @ (rng.uniform(0.1, 0.8, 5) * rng.choice([-1, 1], 5))
    survival_days = rng.exponential(np.exp(-log_hazard))
    entry_day = rng.integers(0, 730, row_count)
    censoring_days = {
        0: np.full(row_count, 365.0),  # a fixed horizon
        1: 730 + rng.uniform(30, 700) - entry_day,  # a common closing date
        2: rng.exponential(600, row_count),  # loss to follow-up
    }[seed % 3]
    survival_days /= np.quantile(survival_days / censoring_days, rng.uniform(0.08, 0.4))
    died = survival_days <= censoring_days
    follow_up_days = np.ceil(np.minimum(survival_days, censoring_days))
    index_date = pd.Series(FIRST_DAY + pd.to_timedelta(entry_day, "D"))
    last_contact = index_date + pd.to_timedelta(follow_up_days, "D")

    is_tested = rng.random(row_count) < expit(0.5 + 0.5 * log_hazard)
    baseline = pd.DataFrame(
        {
            "v1": (62 + 15 * latent[:, 0]).round(),
            "v2": np.exp(3 + latent[:, 1]).round(1),
            "v3": np.where(is_tested, np.exp(0.5 * latent[:, 2]).round(2), np.nan),
            "v4": np.digitize(latent[:, 3], [-1, 0, 0.7, 1.4]),
            "v5": np.where(latent[:, 4] > 0.5, "a", "b"),
            "v6": rng.poisson(4, row_count),
            "died": died.astype(int),
        }
    )
    recorded_share = np.where(died, rng.uniform(0, 0.1), rng.uniform(0.6, 1))
    is_recorded = rng.random(row_count) < recorded_share
    time_in_unit = (follow_up_days / rng.choice([1, 7, 30.44])).round(1)
    leaks = {
        "follow-up time, with no date": {"q": time_in_unit},
        "follow-up time, with an index date": {"v7": index_date, "q": time_in_unit},
        "follow-up time, with both dates": {"v7": index_date, "v8": last_contact, "q": time_in_unit},
        "last-contact date": {"v7": index_date, "q": last_contact},
        "column filled in afterwards": {
            "q": np.where(is_recorded, rng.normal(50, 10, row_count).round(), np.nan)
        },
    }
    return SimulatedCohort(baseline, {kind: pd.DataFrame(columns) for kind, columns in leaks.items()})


def find_flagged_columns(frame: pd.DataFrame) -> set[str]:
    """Returns the columns that are excluded or asked about by default."""
    proposal = build_proposal(Source(Table.of(frame)))
    excluded = {
        column.name for column in proposal.plan.columns if column.role not in ("predictor", "outcome")
    }
    return excluded | {question.column for question in proposal.questions}


def measure_screening(seeds: range) -> tuple[dict[str, float], float, float]:
    """Returns the share caught of each kind, and the false-alarm rates by cohort and by column."""
    caught = defaultdict(list)
    false_alarm_counts = []
    for seed in seeds:
        cohort = simulate_cohort(seed)
        for kind, columns in cohort.leaks.items():
            caught[kind].append("q" in find_flagged_columns(cohort.baseline.join(columns)))
        clean = cohort.baseline.join(cohort.leaks["last-contact date"]["v7"])
        false_alarm_counts.append(len(find_flagged_columns(clean)))
    shares = {kind: float(np.mean(results)) for kind, results in caught.items()}
    column_count = clean.shape[1] - 1
    return (
        shares,
        float(np.mean(np.array(false_alarm_counts) > 0)),
        float(np.mean(false_alarm_counts) / column_count),
    )


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="30 cohorts, not 600.")
def main(quick: bool) -> None:
    seeds = range(1000, 1030 if quick else 1600)
    shares, cohort_rate, column_rate = measure_screening(seeds)
    for kind, share in shares.items():
        print(f"{kind:38}{share:7.1%} caught")
    print(f"False alarms in {len(seeds)} cohorts: {cohort_rate:.1%} of cohorts, {column_rate:.2%} of columns")


if __name__ == "__main__":
    main()
