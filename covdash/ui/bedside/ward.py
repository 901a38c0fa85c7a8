"""Where the ward's patients come from, and their list."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from covdash.bedside.patients import Patients
from covdash.bedside.ward import (
    HISTORY_DAYS,
    Ward,
    cohort_patients,
    fresh_held_out_risks,
    held_out_risks,
    own_ward,
    ward_of,
)
from covdash.bedside.wording import percent
from covdash.charts.theme import RAISES
from covdash.modelling.model import RiskModel
from covdash.ui import jobs
from covdash.ui.bedside.bed import admit, examples, model_key
from covdash.ui.bedside.files import newly_opened
from covdash.ui.widgets import show_table
from covdash.ui.workspace import workspace

FILE, COHORT, EXAMPLE = "Today's patients", "The loaded cohort", "Example patients"
SHOWN, EXAMPLES = 100, 40


def choose_ward(model: RiskModel) -> Ward | None:
    work, key = workspace(), model_key(model)
    origins = [FILE, *([COHORT] if work.cohort else []), *([EXAMPLE] if examples(model) is not None else [])]
    suits = work.cohort is not None and {v.name for v in model.variables} <= set(work.cohort.frame)
    held = st.session_state.get("ward file", ("", None))
    start = FILE if held[0] == key else COHORT if suits else EXAMPLE if EXAMPLE in origins else FILE
    origin = st.segmented_control(
        "Patients", origins, default=start, required=True, key=f"ward origin {hash(key)} {origins}",
        label_visibility="collapsed", persist_state="session",
    )  # fmt: skip
    if origin == COHORT:
        return _cohort_ward(model)
    if origin == EXAMPLE:
        st.caption("Simulated patients whom this model was trained on, so their risks are optimistic.")
        return work.memo("ward", (key, origin), lambda: _example_ward(model))
    if (patients := newly_opened(model, f"ward {hash(key)}")) is not None:
        held = st.session_state["ward file"] = key, ward_of(model, patients)
    return held[1] if held[0] == key else None


def _example_ward(model: RiskModel) -> Ward:
    """The first few of the sample. Each stay is caught on one of its days, as on a real ward."""
    patients = examples(model)
    assert patients is not None
    ward = ward_of(model, patients.head(EXAMPLES))
    stay, last = ward.days["stay"], ward.days.groupby("stay")["hour"].transform("max")
    return replace(
        ward, days=ward.days[ward.days["hour"] <= (last * (1 - stay % 4 / 5)).clip(24)].reset_index(drop=True)
    )


def _cohort_ward(model: RiskModel) -> Ward | None:
    work = workspace()
    cohort, analysis = work.cohort, work.latest_analysis
    assert cohort is not None
    key = model_key(model), cohort.fingerprint

    def patients() -> Patients:
        return cohort_patients(model, cohort, work.source, work.plan)

    if cohort.fingerprint != model.card.fingerprint:
        return work.memo("ward", key, lambda: ward_of(model, patients()))
    st.info(
        "This is the cohort that the model was trained on, so the risks here are out-of-fold: each comes "
        "from a model that never saw that patient. The drivers are the final model's.",
        icon=":material/info:",
    )
    trained = analysis.models.get(model.name) if analysis else None
    if analysis and trained and model_key(trained) == model_key(model):
        return work.memo(
            "ward",
            (*key, analysis.protocol.digest()),
            lambda: own_ward(
                model, patients(), cohort, held_out_risks(analysis.predictions, model.name, cohort.rows)
            ),
        )
    risks = jobs.ensure("ward", key, "Working out the out-of-fold risks", fresh_held_out_risks, model, cohort)
    return (
        None if risks is None else work.memo("ward", key, lambda: own_ward(model, patients(), cohort, risks))
    )


def _change_words(risk: float, change: float) -> str:
    if pd.isna(change):
        return ""
    before = percent(risk - change)
    return "no change" if before == percent(risk) else f"{'▲' if change > 0 else '▼'} from {before}"


def show_ward(ward: Ward, ranked: pd.DataFrame, key: str) -> None:
    lines, timed = ward.detailed(ranked.head(SHOWN)), ward.model.timeline is not None
    shown = pd.DataFrame(
        {
            "Bedside": "Open",
            "Patient": lines["id"],
            "Day": lines["day"],
            "Risk": lines["risk"],
            "Since yesterday": list(map(_change_words, lines["risk"], lines["change"], strict=True)),
            f"Last {HISTORY_DAYS} days": lines["history"],
            "What raises it most": lines["drivers"].where(lines["risk"].notna(), lines["note"].astype("str")),
        }
    )
    top = max((risk for history in lines["history"] for risk in history), default=1.0)
    columns = {
        "Bedside": st.column_config.ButtonColumn("", width=72, key=f"open {key}"),
        "Risk": st.column_config.NumberColumn(width=80),
        "Day": st.column_config.NumberColumn(width=48),
        f"Last {HISTORY_DAYS} days": st.column_config.LineChartColumn(
            y_min=0, y_max=top, color=RAISES, width=104
        ),
        "What raises it most": st.column_config.TextColumn(width=560),
    }
    shown = shown.drop(columns=[] if timed else ["Day", "Since yesterday", f"Last {HISTORY_DAYS} days"])
    exported = ranked[["id", *(["day", "hour"] if timed else []), "risk", *["change"] * timed, "note"]]
    show_table(
        exported.join(lines["drivers"]).reset_index(drop=True),
        "Ward list",
        synthetic=ward.synthetic,
        shown=shown.style.format({"Risk": percent}, na_rep="–"),
        key=f"ward {key}",
        column_config=columns,
        row_height=42,
        height=min(len(shown), 14) * 42 + 38,
    )
    if len(ranked) > SHOWN:
        st.caption(
            f"The {SHOWN} highest risks of {len(ranked):,}. Search for another patient, or download them all."
        )
    if click := st.session_state.get(f"open {key}"):
        open_at_bedside(ward, lines.iloc[click["row"]])


def open_at_bedside(ward: Ward, line: pd.Series) -> None:
    note = ""
    if ward.out_of_fold:
        note = "The model was trained on this patient, so the risks below are optimistic."
        note += "" if pd.isna(line["risk"]) else f" Out-of-fold, the latest was {percent(line['risk'])}."
    admit(ward.model, ward.patients, int(line["stay"]), hour=float(line["hour"]), note=note)
    st.session_state["scores only"] = False
    st.switch_page("pages/bedside.py")
