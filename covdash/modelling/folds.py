"""Dealing people into folds. Validation and every family's own tuning use this, so no person is split."""

import numpy as np
from numpy.typing import NDArray


def deal(person: NDArray[np.int64], y: NDArray[np.generic], seed: int) -> NDArray[np.int64]:
    """Each row's place in a queue of people, sorted by their worst outcome and otherwise shuffled.

    The place modulo k is a fold that is stratified by outcome.
    """
    worst = np.full(person.max() + 1, -1, np.int8)
    np.maximum.at(worst, person, y.astype(np.int8))
    people = np.random.default_rng(seed).permutation(np.flatnonzero(worst >= 0))
    place = np.zeros(len(worst), np.int64)
    place[people[np.argsort(-worst[people], kind="stable")]] = np.arange(len(people))
    return place[person]
