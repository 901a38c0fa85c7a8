import os
import signal

import pytest

from covdash.ui.pool import KILLED, Job, Pool
from tests.shell import errands


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.delenv("COVDASH_DEBUG", raising=False)
    made = Pool(1)
    yield made
    made.close()


def submit(pool, function, *args, owner="a"):
    return pool.submit(Job(owner, None, "Job", function, args))


def ended(job):
    assert job.ended.wait(120)
    return job


def holding(pool, path, owner="a"):
    job = submit(pool, errands.held_until, path, owner=owner)
    errands.until(lambda: job.doing)
    return job


def test_jobs_run_in_another_process_which_is_used_again(pool):
    assert ended(submit(pool, errands.add, 2, 3)).result == 5
    first, second = (ended(submit(pool, errands.process_id)).result for _ in range(2))
    assert first == second != os.getpid()


def test_jobs_beyond_the_cores_wait_their_turn(pool, tmp_path):
    first = holding(pool, tmp_path / "go")
    second, third = submit(pool, errands.add, 1, 1), submit(pool, errands.add, 1, 2)
    assert (first.state, first.done, second.state, third.state) == ("running", 0.5, "waiting", "waiting")
    assert (pool.ahead_of(second), pool.ahead_of(third)) == (1, 2)
    (tmp_path / "go").touch()
    assert [ended(job).result for job in (first, second, third)] == ["released", 2, 3]


def test_a_visitor_with_nothing_running_goes_first(pool, tmp_path):
    pool.size = 2
    holding(pool, tmp_path / "never")
    holding(pool, tmp_path / "go")
    greedy = submit(pool, errands.held_until, tmp_path / "never")
    other = submit(pool, errands.held_until, tmp_path / "never", owner="b")
    (tmp_path / "go").touch()
    errands.until(lambda: "running" in (greedy.state, other.state))
    assert (greedy.state, other.state) == ("waiting", "running")


def test_cancelling_stops_the_worker_and_frees_its_core(pool, tmp_path):
    running = holding(pool, tmp_path / "never")
    waiting, last = submit(pool, errands.add, 1, 1), submit(pool, errands.process_id)
    pool.cancel(waiting)
    pool.cancel(running)
    assert ended(last).result != int(running.doing)
    assert [(job.state, job.result) for job in (running, waiting)] == [("cancelled", None)] * 2


def test_a_killed_worker_is_reported_and_replaced(pool, tmp_path):
    job = holding(pool, tmp_path / "never")
    os.kill(int(job.doing), getattr(signal, "SIGKILL", signal.SIGTERM))
    assert (ended(job).state, job.error) == ("failed", KILLED)
    assert ended(submit(pool, errands.add, 2, 2)).result == 4


def test_our_errors_come_back_as_written(pool):
    assert ended(submit(pool, errands.refuse)).error == "Column *age* is empty."


def test_an_unexpected_error_puts_no_patient_data_in_the_page_or_the_log(pool, capfd):
    job = ended(submit(pool, errands.trip, "MRN-" + "4471"))
    logged = capfd.readouterr().err
    assert "KeyError" in job.error and "errands.py" in logged
    assert "MRN-4471" not in job.error + logged


def test_a_job_that_cannot_be_sent_fails_without_blocking_the_queue(pool):
    assert ended(submit(pool, lambda progress: 1)).state == "failed"
    assert ended(submit(pool, errands.add, 2, 2)).result == 4


def test_a_warm_worker_is_ready_before_the_first_job(pool):
    pool.keep_warm()
    errands.until(lambda: not pool.busy)
    assert ended(submit(pool, errands.has_imported, "xgboost", "covdash.samples.catalogue")).result
