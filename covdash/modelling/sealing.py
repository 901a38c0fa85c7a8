"""What a Dask worker holds and runs.

Workers write the values they hold to disk when memory is short, and log a failed task with its arguments.
So those values are encrypted, under a key that travels with the tasks, which are never written to disk.
"""

import os
import pickle
import platform
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

import cloudpickle
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from covdash.modelling.scheduler import SchedulerError

NONCE, TAG = 12, 16
LIBRARIES = ("covdash", "numba", "numpy", "pandas", "scikit-learn", "scipy")


class Seal:
    """One run's key. Not a dataclass, which would print it."""

    def __init__(self) -> None:
        self._key = algorithms.AES(os.urandom(32))

    def close(self, value: Any) -> bytes:
        nonce = os.urandom(NONCE)
        cipher = Cipher(self._key, modes.GCM(nonce)).encryptor()
        return b"".join((nonce, cipher.update(cloudpickle.dumps(value)), cipher.finalize(), cipher.tag))

    def open(self, sealed: bytes) -> Any:
        """Only what was closed with this key is ever unpickled."""
        view = memoryview(sealed)
        cipher = Cipher(self._key, modes.GCM(bytes(view[:NONCE]), bytes(view[-TAG:]))).decryptor()
        content = cipher.update(view[NONCE:-TAG])
        cipher.finalize()
        return pickle.loads(content)


@cache
def installed() -> dict[str, str]:
    """The versions that a result depends on."""
    import xgboost  # its distribution has two names

    python = ".".join(platform.python_version_tuple()[:2])
    return {"Python": python, "xgboost": xgboost.__version__} | {name: version(name) for name in LIBRARIES}


def call(seal: Seal, versions: Mapping[str, str], function: bytes, *arguments: bytes) -> bytes:
    """The result and the error, sealed. An error is not raised here, as its message may quote a patient."""
    try:
        if differing := [name for name, wanted in versions.items() if installed()[name] != wanted]:
            pairs = ", ".join(f"{name} {installed()[name]}, not {versions[name]}" for name in differing)
            raise SchedulerError(
                f"A worker has {pairs}, so its results could differ. Install the same versions everywhere."
            )
        return seal.close((seal.open(function)(*map(seal.open, arguments)), None))
    except Exception as error:
        return seal.close((None, error))
