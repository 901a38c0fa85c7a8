"""Jobs for real worker processes, which import them by name."""

import os
import sys
import time
from pathlib import Path

from covdash.errors import InputError


def add(a, b, *, progress):
    print("a library's chatter must not reach the pipe")
    return a + b


def process_id(*, progress):
    return os.getpid()


def has_imported(*modules, progress):
    return set(modules) <= set(sys.modules)


def held_until(path, *, progress):
    progress(0.5, str(os.getpid()))
    while not Path(path).exists():
        time.sleep(0.01)
    return "released"


def refuse(*, progress):
    raise InputError("Column *age* is empty.")


def trip(patient, *, progress):
    raise KeyError(patient)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
