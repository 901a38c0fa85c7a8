import json

import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

from covdash.cli import main
from tests.clusters.planted import planted


def cluster(*arguments):
    return CliRunner().invoke(main, ["cluster", *map(str, arguments)])


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    cohort, group = planted(200)
    path = tmp_path_factory.mktemp("clusters") / "cohort.csv"
    cohort.frame.assign(died=cohort.y, data_origin="synthetic").to_csv(path, index_label="patient")
    return path, cohort, group


def test_json_gives_the_clusters_their_tables_and_each_patients_cluster(file):
    path, cohort, group = file
    result = json.loads(
        cluster(path, "--outcome", "died", "--id", "patient", "--assignments", "--json").stdout
    )
    assert result["k"] == 3 and result["synthetic"]
    assert [line["cluster"] for line in result["clusters"]] == [1, 2, 3]
    assert [sum(line[name] for line in result["clusters"]) for name in ("patients", "events")] == [
        200,
        cohort.events,
    ]
    assert {line["variable"] for line in result["breakdown"]} == set(cohort.frame)
    assert adjusted_rand_score(group, [line["cluster"] for line in result["assignments"]]) >= 0.8


def test_text_opens_with_the_finding(file):
    output = cluster(file[0], "--outcome", "died", "--k", 2, "--on", "age", "--on", "ward").stdout
    assert output.startswith("Synthetic data. The 200 patients fall into 2 clusters.")
    assert "Ward C, older" in output and "CRP [mg/L]" in output


@pytest.mark.parametrize(
    ("options", "message"), [(("--k", 1), "--k"), (("--on", "died"), "Cannot cluster on “died”")]
)
def test_bad_options_exit_with_status_2(file, options, message):
    result = cluster(file[0], "--outcome", "died", *options)
    assert result.exit_code == 2 and message in result.stderr


def test_montefiore_has_a_stable_high_risk_cluster(real_data):
    result = json.loads(
        cluster(real_data / "montefiore" / "admissions.csv", "--outcome", "died", "--json").stdout
    )
    assert [result["overall"][name] for name in ("patients", "events")] == [4711, 1148]
    worst = result["clusters"][-1]
    assert worst["low"] > result["overall"]["high"] and worst["stability"] > 0.75
