import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from covdash.cli import main
from covdash.errors import InputError
from covdash.evaluation.splits import Splits
from covdash.evaluation.validation import validate
from covdash.modelling import remote, sealing
from covdash.modelling.cores import side_by_side
from covdash.modelling.recipe import Recipe
from covdash.modelling.scheduler import SchedulerError, chosen_scheduler, using_scheduler
from tests.cohorts import mixed_cohort
from tests.remote.clusters import cluster, make_certificate, until

SECRET = "patient-4471-died"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster"), workers=2, tls=True) as found:
        yield found


@pytest.fixture
def chosen(running, monkeypatch):
    """As an operator sets it."""
    for name, value in (running.settings | {"COVDASH_SCHEDULER": running.address}).items():
        monkeypatch.setenv(name, value)
    return running


def test_results_equal_the_local_ones(chosen):
    cohort = mixed_cohort(300)
    recipes = [Recipe(family="logistic"), Recipe(family="xgboost", settings={"max_rounds": 20})]
    there = validate(cohort, recipes, Splits(folds=3), refit=True)
    here = validate(cohort, recipes, Splits(folds=3), refit=True, cores=1)
    pd.testing.assert_frame_equal(there.predictions.table, here.predictions.table, check_exact=True)
    pd.testing.assert_frame_equal(there.fits, here.fits)
    for name, model in here.models.items():
        np.testing.assert_array_equal(there.models[name].risk(cohort.frame), model.risk(cohort.frame))
    assert set(side_by_side(os.getpid, [()] * 4)) <= {worker.pid for worker in chosen.workers}


def test_the_option_sends_a_command_to_the_cluster(chosen, monkeypatch, tmp_path):
    cohort, file, sent = mixed_cohort(200), tmp_path / "cases.csv", []
    cohort.frame.assign(died=cohort.y).to_csv(file, index=False)
    monkeypatch.delenv("COVDASH_SCHEDULER")
    real = remote.on_cluster
    monkeypatch.setattr(remote, "on_cluster", lambda *given: sent.append(given[0]) or real(*given))
    words = ["evaluate", str(file), "--outcome=died", "--model=logistic", "--folds=2", "--json"]
    there = CliRunner().invoke(main, [*words, "--scheduler", chosen.address], catch_exceptions=False)
    assert there.exit_code == 0
    assert there.stdout == CliRunner().invoke(main, words).stdout
    assert sent == [chosen.address]
    assert chosen_scheduler() is None


def test_shared_data_is_sent_once(chosen, monkeypatch):
    data, sizes, close = np.arange(100_000.0), [], sealing.Seal.close

    def measured(seal, value):
        sizes.append(len(sealed := close(seal, value)))
        return sealed

    monkeypatch.setattr(sealing.Seal, "close", measured)
    assert list(side_by_side(np.take, [(data, k) for k in range(8)])) == list(range(8))
    assert data.nbytes < sum(sizes) < 1.1 * data.nbytes


def test_nothing_readable_reaches_disks_or_logs(chosen):
    def echo(text, fail):
        if fail:
            raise InputError(text)
        return text

    results = side_by_side(echo, [(SECRET, False), (SECRET, False), (SECRET, True)])
    assert next(results) == SECRET
    with chosen.client() as client:
        until(lambda: not any(client.processing().values()))
        control = client.submit(str.upper, "left in the clear")
        until(lambda: control.done() and b"LEFT IN THE CLEAR" in chosen.written("disk"))
        assert list(chosen.folder.glob("disk/**/covdash-fit*"))
        assert SECRET.encode() not in chosen.written("disk")
        with pytest.raises(InputError, match=SECRET):
            list(results)
        assert SECRET.encode() not in chosen.written("log")
        until(lambda: not list(chosen.folder.glob("disk/**/covdash-*")))


def test_other_versions_are_refused(chosen, monkeypatch):
    monkeypatch.setattr(remote, "installed", lambda: {"numpy": "1.0"})
    with pytest.raises(SchedulerError, match=f"numpy {np.__version__}, not 1.0"):
        list(side_by_side(abs, [(-1,)]))


def test_a_certificate_from_another_authority_is_refused(chosen, monkeypatch, tmp_path):
    for name, value in make_certificate(tmp_path).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SchedulerError, match="nothing was sent"):
        list(side_by_side(abs, [(-1,)]))


def test_a_run_survives_a_killed_worker(chosen, tmp_path):
    """The victim is in the middle of a fit."""

    def fit_or_stall(cohort, seed):
        if seed == 0 and not any(tmp_path.iterdir()):
            (tmp_path / str(os.getpid())).touch()
            time.sleep(120)
        return risks(cohort, seed)

    def risks(cohort, seed):
        found = validate(cohort, [Recipe(family="logistic")], Splits(folds=2), seed=seed)
        return found.predictions.table["risk"].tolist()

    cohort = mixed_cohort(200)
    with ThreadPoolExecutor(1) as beside:
        run = beside.submit(lambda: list(side_by_side(fit_or_stall, [(cohort, 0), (cohort, 1)])))
        victim = int(until(lambda: list(tmp_path.iterdir()))[0].name)
        next(worker for worker in chosen.workers if worker.pid == victim).kill()
        with using_scheduler("local"):
            assert run.result(120) == [risks(cohort, 0), risks(cohort, 1)]


def test_a_scheduler_that_dies_is_named(chosen, monkeypatch):
    """The last test on this cluster."""
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 2)
    results = side_by_side(time.sleep, [(0,), (3,), (120,)])
    next(results)
    chosen.scheduler.kill()
    with pytest.raises(SchedulerError, match="stopped answering"):
        list(results)


def test_a_scheduler_without_workers_and_then_none_at_all(tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "WORKER_SECONDS", 0.1)
    with (
        cluster(tmp_path, workers=0, tls=False) as idle,
        using_scheduler(idle.address),
        pytest.raises(SchedulerError, match="has had no worker"),
    ):
        list(side_by_side(abs, [(-1,)]))
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 0.3)
    with using_scheduler(idle.address), pytest.raises(SchedulerError, match="No Dask scheduler answered"):
        list(side_by_side(abs, [(-1,)]))
