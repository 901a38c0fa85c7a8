"""Many patients at once, ranked by risk."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from covdash.bedside.assessment import latest_values
from covdash.bedside.fields import fields_of
from covdash.bedside.forces import NOTICEABLE
from covdash.bedside.patient import day_of
from covdash.bedside.patients import Patients, read_patients
from covdash.bedside.scoring import score_patients
from covdash.bedside.wording import percent
from covdash.checks import Check
from covdash.cohort.cohort import Cohort
from covdash.cohort.plan import Plan
from covdash.cohort.source import Source, Table
from covdash.cohort.words import counted
from covdash.errors import InputError
from covdash.evaluation.predictions import Predictions
from covdash.evaluation.validation import validate
from covdash.modelling.model import RiskModel
from covdash.trajectory.follow_up import follow_up
from covdash.values import Progress, silent

DRIVERS = 3
HISTORY_DAYS = 14


@dataclass(frozen=True, eq=False)
class Ward:
    model: RiskModel
    patients: Patients
    days: pd.DataFrame
    """`stay`, `hour`, `risk` and `note` for each patient's days, in order. A note explains a NaN risk."""
    checks: tuple[Check, ...] = ()
    out_of_fold: bool = False

    @property
    def synthetic(self) -> bool:
        return self.model.synthetic or self.patients.synthetic

    def ranked(self, day: int | None = None) -> pd.DataFrame:
        """Each stay's latest day, or this one, with `id`, `day` and `change`. The highest risk is first."""
        days = self.days.assign(day=day_of(self.days["hour"]))
        follows = (days["stay"].diff() == 0) & (days["day"].diff() == 1)
        days["change"] = days["risk"].diff().where(follows)
        chosen = days.drop_duplicates("stay", keep="last") if day is None else days[days["day"] == day]
        chosen = chosen.sort_values("risk", ascending=False, kind="stable")
        return chosen.assign(id=self.patients.ids.iloc[chosen["stay"].to_numpy()].astype("str").array)

    def detailed(self, lines: pd.DataFrame) -> pd.DataFrame:
        """These lines of `ranked`, with `history` and `drivers`. It explains each, so pass few."""
        first, risks = np.searchsorted(self.days["stay"], lines["stay"]), self.days["risk"].to_numpy()
        recent = (
            risks[max(start, end + 1 - HISTORY_DAYS) : end + 1]
            for start, end in zip(first, lines.index, strict=True)
        )
        history = [days[~np.isnan(days)].tolist() for days in recent]
        drivers = np.where(lines["risk"].notna(), self._drivers(lines), "")
        return lines.assign(history=pd.Series(history, lines.index, object), drivers=drivers)

    def _drivers(self, lines: pd.DataFrame) -> list[str]:
        model, stays, frame = self.model, self.patients.stays, self.patients.features(self.model, lines)
        groups = [variable.measure or variable.name for variable in model.variables]
        sums = model.explain(frame).contributions.T.groupby(np.array(groups)).sum().T
        values = latest_values(stays, lines, model.timeline) if stays and model.timeline else frame
        fields = {field.name: field for field in fields_of(model)}
        largest = np.argsort(-sums.to_numpy(), axis=1, kind="stable")[:, :DRIVERS]
        return [
            " · ".join(
                f"{fields[name].label} {fields[name].words(known[name])}"
                for name, size in zip(sums.columns[top], sizes[top], strict=True)
                if size >= NOTICEABLE
            )
            for top, sizes, known in zip(largest, sums.to_numpy(), values.to_dict("records"), strict=True)
        ]


def ward_of(model: RiskModel, patients: Patients) -> Ward:
    scored = score_patients(model, patients, every_day=True)
    note = scored.table["note"]
    days = patients.times.assign(risk=scored.table["risk"].where(note == ""), note=note)
    return Ward(model, patients, days, scored.checks)


def cohort_patients(model: RiskModel, cohort: Cohort, source: Source | None, plan: Plan | None) -> Patients:
    """The loaded cohort's patients, as this model reads them."""
    own = cohort.fingerprint == model.card.fingerprint
    if (model.timeline is None) != (cohort.timeline is None):
        kinds = ("one row for each patient", "measurements over time")[:: 1 if cohort.timeline else -1]
        raise InputError(
            f"This model reads {kinds[0]}, but the loaded cohort has {kinds[1]}. Choose another model."
        )
    if model.timeline is None:
        if own:
            return Patients(cohort.ids, cohort.frame, synthetic=cohort.synthetic)
        columns = pd.concat([cohort.frame, cohort.context], axis=1)
        patients = read_patients(model, Source(Table.of(columns, cohort.name)))
        return replace(patients, ids=cohort.ids, synthetic=cohort.synthetic)
    if source is None or plan is None:
        raise InputError("A saved analysis keeps no measurements. Load the cohort's files on the Data page.")
    if own:
        return Patients.of(follow_up(source, plan).stays, cohort.synthetic)
    return read_patients(model, source, cohort.timeline.columns if cohort.timeline else None)


def held_out_risks(predictions: Predictions, name: str, rows: int) -> NDArray[np.float64]:
    """Each row's risk from models that never saw its patient, or NaN if it was never held out."""
    return predictions.of(name).groupby("row")["risk"].mean().reindex(range(rows)).to_numpy()


def fresh_held_out_risks(
    model: RiskModel, cohort: Cohort, progress: Progress = silent
) -> NDArray[np.float64]:
    """For a model whose validation is no longer at hand: its recipe in five folds by person."""
    validation = validate(cohort, [model.recipe], seed=model.card.seed, progress=progress)
    return held_out_risks(validation.predictions, model.recipe.title, cohort.rows)


def own_ward(model: RiskModel, patients: Patients, cohort: Cohort, risks: NDArray[np.float64]) -> Ward:
    """The model's own training patients, each with the out-of-fold risks of their rows in the cohort."""
    if cohort.days is None:
        days = patients.times
    else:
        stay = pd.Index(patients.ids).get_indexer(cohort.ids.astype("str"))
        days = pd.DataFrame({"stay": stay, "hour": 24.0 * cohort.days["day"]})
    note = pd.Categorical.from_codes(np.isnan(risks).astype(int), ["", "never held out in validation"])
    days = days.assign(risk=risks, note=note).sort_values(["stay", "hour"], ignore_index=True)
    return Ward(model, patients, days, out_of_fold=True)


def ward_sentence(ward: Ward, ranked: pd.DataFrame) -> str:
    scored, average = ranked.dropna(subset="risk"), ward.model.card.prevalence
    unit = "stay" if ward.model.timeline else "patient"
    if scored.empty:
        return f"Of {counted(len(ranked), unit)}, none can be scored yet."
    top, high = scored.iloc[0], int((scored["risk"] >= 2 * average).sum())
    sentence = f"{top['id']} has the highest risk of {ward.model.outcome.label}: {percent(top['risk'])}."
    if average < 0.5:
        sentence += (
            f" Of {counted(len(scored), unit)}, {high:,} {'is' if high == 1 else 'are'} at twice "
            f"the cohort's average of {percent(average)} or more."
        )
    unscored = len(ranked) - len(scored)
    return sentence + f" Another {unscored:,} could not be scored." * (unscored > 0)
