"""How a Python side times itself and reports. It needs nothing but the standard library."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Clock:
    def __init__(self) -> None:
        self.parts: dict[str, float] = {}

    @contextmanager
    def __call__(self, part: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.parts[part] = time.perf_counter() - began

    def report(self, auroc: dict[str, float]) -> None:
        Path("result.json").write_text(json.dumps({"parts": self.parts, "auroc": auroc}))
