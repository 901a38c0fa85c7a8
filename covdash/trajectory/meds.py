"""A MEDS event stream as long rows of measurements and a table of stays."""

from dataclasses import replace

import numpy as np
import pandas as pd

from covdash.checks import Check
from covdash.cohort.cells import identifiers, typed
from covdash.cohort.choices import Choices
from covdash.cohort.plan import ColumnPlan
from covdash.cohort.source import ORIGIN, Source, Table
from covdash.cohort.words import counted, named, quoted
from covdash.errors import AmbiguousInput, InputError

DIED = "Died"
_LIKELY = {"admission": r"admi\w*|registration", "discharge": r"discharge\w*|out"}
_MOST_STATIC = 50


def is_meds(table: Table) -> bool:
    """Long rows with the standard's column names, and no column that could be an outcome."""
    columns = set(table.columns)
    if not {"subject_id", "time", "code"} <= columns or not columns & {"numeric_value", "value"}:
        return False
    standard = columns <= {"subject_id", "time", "code", "numeric_value", "text_value", ORIGIN}
    return standard or bool(
        table.frame["code"].astype("category").astype("str").str.startswith("MEDS_").any()
    )


def _events(table: Table) -> pd.DataFrame:
    number = "numeric_value" if "numeric_value" in table.frame else "value"
    values = table.frame[number]
    if values.dtype == np.float32:
        # By way of its shortest decimal, so that 38.6 is the 38.6 of a CSV file and not 38.599998.
        codes, distinct = pd.factorize(values)
        values = np.append(distinct.to_numpy().astype(str).astype(float), np.nan)[codes]
    else:
        values = typed(table, ColumnPlan(name=number, role="value", kind="numeric"))
    return pd.DataFrame(
        {
            "subject_id": identifiers(table, "subject_id"),
            "time": typed(table, ColumnPlan(name="time", role="time", kind="date")),
            "code": identifiers(table, "code"),
            "value": values,
            "text": table.frame.get("text_value", np.nan),
        }
    )


def _coded(events: pd.DataFrame, prefix: str) -> pd.DataFrame:
    codes = events["code"].cat.categories
    found = events[events["code"].isin(codes[(codes == prefix) | codes.str.startswith(f"{prefix}//")])]
    return found.dropna(subset=["subject_id", "time"]).astype({"code": "str"}).sort_values("time")


def code_choices(table: Table, setting: str) -> dict[str, str]:
    """The kinds of timed event that carry no number, the likeliest for an admission or discharge first."""
    events = table.once("meds events", lambda: _events(table))
    counts = events["code"][events["value"].isna() & events["time"].notna()].value_counts()
    counts = counts[counts > 0]
    counts = counts.groupby(counts.index.astype("str").str.split("//").str[0]).sum()
    ranked = sorted(counts.items(), key=lambda item: (not named(item[0], _LIKELY[setting]), -item[1]))
    return {
        code: f"{code} ({counted(count, 'event')})" for code, count in ranked if not code.startswith("MEDS_")
    }


def _stays(events: pd.DataFrame, admission: str, discharge: str) -> pd.DataFrame:
    stays = _coded(events, admission)[["subject_id", "time"]].drop_duplicates()
    stays = stays.rename(columns={"time": "Admitted"})
    left = _coded(events, discharge)[["subject_id", "time", "code"]]
    stays = pd.merge_asof(
        stays, left, left_on="Admitted", right_on="time", by="subject_id", direction="forward",
        allow_exact_matches=False,
    )  # fmt: skip
    following = stays.groupby("subject_id")["Admitted"].shift(-1)
    end = stays["time"].mask(stays["time"] > following)

    def when(code: str) -> pd.Series:
        first = _coded(events, code).drop_duplicates("subject_id")[["subject_id", "time"]]
        return stays[["subject_id"]].merge(first, how="left")["time"]

    death = when("MEDS_DEATH")
    dated = death == death.dt.normalize()
    died = (death >= stays["Admitted"].mask(dated, stays["Admitted"].dt.normalize())) & ~(death > end)
    died &= following.isna()
    where = stays["code"].str.removeprefix(discharge).str.removeprefix("//")
    died |= where.str.fullmatch("(?i)died|dead|death|expired|deceased") & end.notna()
    # A death known only by its date ends the stay at the discharge, or else at the end of that day.
    moment = death.mask(dated, end.fillna(death + pd.Timedelta(days=1)))
    state = ("Discharged: " + where).mask(where == "", "Discharged").where(end.notna())
    return stays[["subject_id", "Admitted"]].assign(
        **{
            "Ended": end.mask(died & (moment.notna() & ~(moment > end)), moment),
            "End state": state.mask(died, DIED),
            "Age (years)": np.floor((stays["Admitted"] - when("MEDS_BIRTH")).dt.days / 365.25),
        }
    )


def _static_facts(events: pd.DataFrame) -> pd.DataFrame:
    """One row for each subject. A fact is a number, a text, or the rest of a code such as `GENDER//F`."""
    facts = events[events["time"].isna()].astype({"code": "str", "text": "str"}).dropna(subset="code")
    parts = facts["code"].str.extract("(.*?)(?://(.*))?$")
    numbered = facts["value"].notna()
    name = facts["code"].where(numbered | facts["text"].notna(), parts[0])
    value = facts["value"].astype(object).where(numbered, facts["text"].fillna(parts[1]).fillna("yes"))
    facts = facts.assign(name=name, fact=value).drop_duplicates(["subject_id", "name"])
    facts = facts[facts["name"].isin(facts["name"].value_counts().index[:_MOST_STATIC])]
    return facts.pivot(index="subject_id", columns="name", values="fact").rename_axis(columns=None)


def meds_source(
    table: Table, admission: str | None = None, discharge: str | None = None
) -> tuple[Source, Choices]:
    """The standard does not say when stays begin and end, so their codes (before any `//`) are asked for."""
    events = table.once("meds events", lambda: _events(table))
    for setting, code in (("admission", admission), ("discharge", discharge)):
        if code is None or _coded(events, code).empty:
            choices = code_choices(table, setting)
            if not choices:
                raise InputError(f"{table.name} has no events that could mark a stay's {setting}. Add them.")
            problem = f"No event has the code “{code}”. " if code else ""
            question = (
                f"{problem}Which code marks each stay's {setting}? The likeliest are {quoted(choices, 4)}."
            )
            raise AmbiguousInput(question, "code", setting, choices)
    assert admission and discharge
    stays = _stays(events, admission, discharge).dropna(axis=1, how="all")
    if "Ended" not in stays:
        raise InputError(f"No “{discharge}” follows an “{admission}”. Check the two codes.")
    stays = stays.merge(_static_facts(events), "left", "subject_id", suffixes=("", " (static)"))
    stays = stays.sort_values(["subject_id", "Admitted"]).assign(
        **{ORIGIN: "synthetic"} if table.synthetic else {}
    )
    measured = events["value"].notna() & events["time"].notna()
    note = Check(
        code="meds-numbers-only",
        status="passed",
        evidence=f"{counted(int(measured.sum()), 'event')} with a time and a number are measurements. "
        f"The other {(~measured).sum():,} give only the stays, deaths, ages and static facts.",
    )
    rows = Table.of(events.loc[measured, ["subject_id", "time", "code", "value"]], table.name)
    rows = replace(rows, frame=rows.frame.set_axis(events.index[measured]), checks=(*table.checks, note))
    roles = Choices(
        outcome="End state", positive=(DIED,), id="subject_id", time="time", start="Admitted", end="Ended",
        variable="code", value="value",
    )  # fmt: skip
    return Source(rows, Table.of(stays, "stays")), roles
