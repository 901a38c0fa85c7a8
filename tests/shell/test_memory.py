import time

import numpy as np

from covdash.ui.memory import Workspace, Workspaces, weight
from tests.cohorts import mixed_cohort

HOUR = 3600


def test_work_lasts_its_stated_time_and_then_says_why_it_is_gone():
    held = Workspaces(hours=12)
    cohort = held.of("a").cohort = mixed_cohort(50)
    held.sweep(time.time() + 11.9 * HOUR)
    assert held.of("a").cohort is cohort
    held.sweep(time.time() + 12.1 * HOUR)
    assert held.of("a").cohort is None
    assert held.of("a").notice == "Your unsaved work was cleared after 12 hours without a visit."


def test_the_longest_idle_work_makes_room_when_memory_is_full():
    held = Workspaces(limit=2_500_000)
    for idle, owner in enumerate(["newest", "middle", "oldest"]):
        work = held.of(owner)
        work.cohort, work.kept["table"], work.seen = mixed_cohort(50), np.zeros(125_000), time.time() - idle
    held.sweep(time.time())
    assert [bool(held.of(owner).kept) for owner in ("newest", "middle", "oldest")] == [True, True, False]
    assert "needed its memory" in held.of("oldest").notice


def test_the_newest_work_stays_whatever_its_size():
    held = Workspaces(limit=10)
    held.of("a").kept["file"] = bytes(1000)
    held.sweep(time.time())
    assert len(held.of("a").kept["file"]) == 1000


def test_a_cohort_held_twice_is_weighed_once():
    cohort = mixed_cohort(20_000)
    work = Workspace("a", cohort=cohort)
    alone = weight(work, set())
    work.memo("again", 1, lambda: cohort)
    assert 20_000 * 3 * 8 < alone <= weight(work, set()) < alone + 100


def test_a_memo_is_computed_again_only_for_a_new_key():
    work, calls = Workspace("a"), iter(range(10))
    assert [work.memo("slot", key, lambda: next(calls)) for key in "xxyx"] == [0, 0, 1, 2]
