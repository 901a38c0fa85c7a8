from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from covdash.analysis.comparators import clinical_scores
from covdash.analysis.loading import cohort_from
from covdash.analysis.run import Protocol, run_analysis
from covdash.bedside.assessment import Assessment
from covdash.bedside.entry import Entry
from covdash.bedside.score_forms import FORMS, filled_from, form_result
from covdash.bedside.ward import cohort_patients, fresh_held_out_risks, own_ward, ward_of, ward_sentence
from covdash.cohort.review import Override, PredictorReview
from covdash.errors import InputError
from covdash.modelling.recipe import Recipe
from covdash.samples.catalogue import SAMPLES
from tests.cohorts import cohort_of, mixed_cohort


@pytest.fixture(scope="module")
def sample():
    source, plan = SAMPLES["stays"].load()
    return cohort_from(source, plan), source, plan


def test_the_ward_agrees_with_each_bedside(daily_model, stays):
    ward = ward_of(daily_model, stays.head(15))
    ranked = ward.ranked()
    assert len(ranked) == 15 and ranked["risk"].dropna().is_monotonic_decreasing
    assert ward_sentence(ward, ranked).startswith(f"{ranked['id'].iloc[0]} has the highest risk of death")
    for line in ward.detailed(ranked[ranked["day"] > 1].head(4)).itertuples():
        assessment = Assessment(daily_model, stays.patient(line.stay))
        risks = assessment.risks
        assert (line.id, line.risk, line.change) == (assessment.patient.id, risks[-1], risks[-1] - risks[-2])
        assert line.history == risks[-14:].tolist()
        top = assessment.forces(assessment.today).by_measure().table.nlargest(3, "contribution")
        assert line.drivers == " · ".join(top["label"] + " " + top["value"])
    assert ward.ranked(day=1)["change"].isna().all()


def test_a_models_own_stays_carry_the_risks_of_their_own_rows(daily_model, sample):
    cohort = sample[0]
    own = daily_model.model_copy(
        update={"card": daily_model.card.model_copy(update={"fingerprint": cohort.fingerprint})}
    )
    marks = np.arange(cohort.rows) / cohort.rows
    ranked = own_ward(own, cohort_patients(own, *sample), cohort, marks).ranked().set_index("id")
    last = pd.DataFrame({"risk": marks, "day": cohort.days["day"]}).groupby(cohort.ids.astype("str")).last()
    assert ranked.loc[last.index, ["risk", "day"]].to_numpy().tolist() == last.to_numpy().tolist()
    with pytest.raises(InputError, match="reads measurements over time, but the loaded cohort has one row"):
        cohort_patients(own, mixed_cohort(50), None, None)


def test_the_page_shows_out_of_fold_risks_for_the_models_own_cohort(dashboard):
    cohort = mixed_cohort(150)
    analysis = run_analysis(cohort, Protocol(recipes=(Recipe(family="logistic"),)), cores=1)
    app = dashboard.open("ward", analysis=analysis)
    assert not app.exception and "out-of-fold" in app.info[0].value
    held_out = analysis.predictions.table.set_index("row")["risk"]
    shown = app.dataframe[0].value
    assert shown["Risk"].tolist() == pytest.approx(held_out[shown["Patient"].astype(int)].tolist())
    fitted = next(iter(analysis.models.values())).risk(cohort.frame)
    assert not np.allclose(shown["Risk"], fitted[shown["Patient"].astype(int)])
    assert app.text_input[0].set_value("149").run().dataframe[0].value["Patient"].tolist() == ["149"]

    assert fresh_held_out_risks(analysis.models["logistic"], cohort) == pytest.approx(held_out.sort_index())

    other = mixed_cohort(60, seed=3)
    dashboard.workspace.kept["opened model"] = model = next(iter(analysis.models.values()))
    dashboard.workspace.kept["chosen bedside"] = "opened"
    app = dashboard.open("ward", cohort=other)
    assert not app.info
    assert app.dataframe[0].value["Risk"].tolist() == pytest.approx(
        sorted(model.risk(other.frame), reverse=True)
    )


def test_the_page_shows_a_models_overrides_once(dashboard):
    override = Override(code="known-later", column="age", statement="It was kept by choice.")
    cohort = mixed_cohort(150).replace_review(PredictorReview(overrides=(override,)))
    analysis = run_analysis(cohort, Protocol(recipes=(Recipe(family="logistic"),)), cores=1)
    dashboard.workspace.kept.update({"opened model": analysis.models["logistic"], "chosen bedside": "opened"})
    app = dashboard.open("ward", cohort=mixed_cohort(60, seed=3))
    assert sum("It was kept by choice" in warning.value for warning in app.warning) == 1


@pytest.mark.parametrize("demo", ["stays", "admissions", "registry"])
def test_every_tab_of_the_bedside_draws_for_each_demo(dashboard, demo):
    dashboard.workspace.kept["chosen bedside"] = f"demo models {demo}"
    app = dashboard.open("bedside")
    assert any("Example patient" in text.value and "Synthetic" in text.value for text in app.markdown)
    for label in [tab.label for tab in app.tabs]:
        app.session_state[f"bedside tabs {demo == 'stays'}"] = label
        app.run()
        assert not (app.exception or app.error)
        assert next(tab for tab in app.tabs if tab.label == label).children
    assert sum("not a certified medical device" in caption.value for caption in app.caption) == 1


def test_scores_are_found_in_a_cohort_in_its_own_units():
    frame = pd.DataFrame(
        {
            "Age": [72, 45, 45],
            "gender": ["M", "F", "F"],
            "n_comorbidities": [2, 0, 0],
            "resp_rate": [24, 16, 16],
            "SpO2": [91, 98, 98],
            "GCS": [15, 15, 15],
            "BUN (mg/dL)": [42, 14, np.nan],
            "CRP (mg/dL)": [12, 1, 1],
            "FiO2": [0.21, 0.21, 0.4],
            "SBP": [105, 120, 120],
            "pulse": [112, 70, 70],
            "Temp": [101.5, 98.6, 98.6],
        }
    )
    scores = clinical_scores(cohort_of(frame, [1, 0, 0]))
    np.testing.assert_equal(scores["NEWS2"].to_numpy(), [2 + 3 + 0 + 1 + 2 + 0 + 1, 0, 2])
    np.testing.assert_equal(scores["4C score"].to_numpy(), [6 + 1 + 2 + 1 + 2 + 0 + 3 + 2, 0, np.nan])
    assert clinical_scores(cohort_of(frame.drop(columns="GCS"), [1, 0, 0])).columns.empty
    assert list(clinical_scores(cohort_of(frame.assign(gender=[1, 2, 2]), [1, 0, 0]))) == ["NEWS2"]


def test_4c_is_never_a_comparator_for_the_next_day_and_the_forms_agree_with_the_cohort(sample, blank, stays):
    cohort = sample[0]
    assert list(clinical_scores(cohort)) == ["NEWS2"]
    windowing = cohort.timeline.windowing.model_copy(update={"target": "stay"})
    scores = clinical_scores(
        replace(cohort, timeline=cohort.timeline.model_copy(update={"windowing": windowing}))
    )
    last_day = scores[cohort.ids == stays.ids[0]].iloc[-1]
    for name, patient in filled_from(replace(blank, base=stays.patient(0)), 21).items():
        score, inputs = form_result(name, Entry(FORMS[name], None, patient))
        assert score.total(inputs)[0] == last_day[name]


def test_the_4c_form_takes_urea_nitrogen():
    typed = {"age": "45", "male": "Female", "comorbidities": "0", "respiratory_rate": "16", "spo2": "98"}
    typed |= {"gcs": "15", "crp": "1", "bun": "42"}
    form = Entry(FORMS["4C score"], None).typing({(name, 0): text for name, text in typed.items()})
    score, inputs = form_result("4C score", form)
    assert score.total(inputs)[0] == 3


def test_a_trained_model_and_its_patient_go_when_the_cohort_changes(dashboard):
    analysis = run_analysis(mixed_cohort(150), Protocol(recipes=(Recipe(family="logistic"),)), cores=1)
    app = dashboard.open("bedside", analysis=analysis)
    bed = app.session_state["bed"]
    bed.grid.entry = bed.entry.typing({("age", 0): "91", ("CRP [mg/L]", 0): "200"})
    assert any("age (91)" in text.value for text in app.run().markdown)
    dashboard.workspace.cohort = mixed_cohort(150, seed=1)
    assert not any("age (91)" in text.value for text in app.run().markdown)
    assert app.session_state["bed"].example and not app.session_state["bed"].entry.typed
