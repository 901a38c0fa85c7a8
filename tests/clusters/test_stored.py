import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.metrics import adjusted_rand_score

from covdash import Protocol, Recipe, run_analysis, study_clusters
from covdash.clusters.fitting import fit_clusters
from covdash.clusters.stored import Clusters
from tests.clusters.planted import planted
from tests.cohorts import mixed_cohort


@pytest.fixture(scope="module")
def fitted():
    cohort, _ = planted()
    return cohort, fit_clusters(cohort)


def test_stored_clusters_assign_new_patients_alone_or_in_a_batch(fitted):
    clusters = Clusters.model_validate_json(fitted[1].model_dump_json())
    new, group = planted(seed=9)
    labels = clusters.assign(new.frame.iloc[:, ::-1])
    assert adjusted_rand_score(group, labels) >= 0.8
    assert labels.tolist() == fitted[1].assign(new.frame).tolist()
    assert [clusters.assign(new.frame.iloc[[row]])[0] for row in range(20)] == labels[:20].tolist()


def test_a_gap_or_an_unseen_level_does_not_stop_a_clear_case(fitted):
    row = pd.DataFrame(
        [dict.fromkeys(fitted[1].variables, np.nan) | {"age": 66, "CRP [mg/L]": 48, "urea": 48, "ward": "Z"}]
    )
    assert fitted[1].names[fitted[1].assign(row)[0]].startswith("Ward C, older")


def test_the_bedside_sentence_gives_the_observed_counts(fitted):
    cohort, clusters = fitted
    worst = clusters.assign(cohort.frame) == 2
    assert f"{cohort.event[worst].sum()} of its {worst.sum()} patients" in clusters.describe(2)


def test_no_patients_value_or_lone_leaf_is_stored(fitted):
    cohort, clusters = fitted
    values = cohort.frame.select_dtypes("number").to_numpy().ravel()
    assert not np.isin(clusters.router.trees.threshold, [values, values.astype(np.float32)]).any()
    in_leaf = clusters.router.counts.sum(axis=1)
    assert in_leaf[in_leaf > 0].min() >= 5
    assert len(fit_clusters(planted(12_000)[0]).model_dump_json()) < 1.5 * len(clusters.model_dump_json())


@pytest.mark.parametrize(
    "damage",
    [
        lambda c: c.update(places=(0, 0, 1)),
        lambda c: c.update(names=("one",)),
        lambda c: c.update(events=(10**6, 0, 0)),
        lambda c: c.update(patients=(0, 0, 0), events=(0, 0, 0)),
        lambda c: c["encoder"].update(inputs=c["encoder"]["inputs"][1:]),
        lambda c: c["encoder"].update(variables=c["encoder"]["variables"][1:]),
        lambda c: c["router"].update(counts=c["router"]["counts"][1:]),
        lambda c: c["router"].update(counts=-c["router"]["counts"]),
        lambda c: c["router"].update(counts=np.sign(c["router"]["counts"])),
        lambda c: c["router"].update(sizes=[1, 1, 1]),
        lambda c: c["router"]["trees"].update(left=c["router"]["trees"]["left"] + 10**6),
    ],
)
def test_damaged_clusters_are_refused(fitted, damage):
    stored = fitted[1].model_dump()
    damage(stored)
    with pytest.raises(ValidationError):
        Clusters.model_validate(stored)


def test_a_patient_with_few_values_is_not_placed(fitted):
    cohort, clusters = fitted
    assert clusters.describe_patient(cohort.frame) == clusters.describe(clusters.assign(cohort.frame)[0])
    sentence = clusters.describe_patient(cohort.frame[["age"]])
    assert sentence.startswith("Too little is recorded") and "urea" in sentence and "age" not in sentence


def test_a_models_clusters_are_those_of_the_page_whatever_the_runs_seed():
    cohort = mixed_cohort(400)
    analysis = run_analysis(cohort, Protocol(recipes=(Recipe(family="lda"),), seed=7))
    stored, shown = analysis.models["lda"].clusters, study_clusters(cohort)
    assert list(stored.patients) == shown.clusters["patients"].tolist()
