"""From bytes to a cohort, against pandas merely loading the same bytes. The data are synthetic.

python -m benchmarks.reading [--quick] [--rows 22000000]
"""

import argparse
import io
import time
from collections.abc import Callable
from functools import partial

import pandas as pd

from covdash.cohort.build import build_cohort
from covdash.cohort.propose import propose
from covdash.cohort.reading import read_table
from covdash.cohort.source import Source
from covdash.samples.simulate_registry import registry_chunks

TEXT_ROWS = 500_000


def to_cohort(data: bytes) -> object:
    source = Source(read_table(data))
    return build_cohort(source, propose(source))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--rows", type=int, default=2_000_000, help="of the Parquet file")
    options = parser.parse_args()
    registry = pd.concat(registry_chunks(20_000 if options.quick else options.rows), ignore_index=True)
    head = registry.head(TEXT_ROWS)
    untidy = "Registry export\n\n" + head.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    files: list[tuple[str, int, bytes, Callable[[io.BytesIO], object]]] = [
        ("Parquet", len(registry), registry.to_parquet(), pd.read_parquet),
        ("CSV", len(head), head.to_csv(index=False).encode(), pd.read_csv),
        (
            "Untidy CSV",
            len(head),
            untidy.encode("cp1252"),
            partial(pd.read_csv, sep=";", decimal=",", skiprows=2, encoding="cp1252"),
        ),
    ]
    to_cohort(head.head(2_000).to_parquet())  # imports are not part of the work
    del registry, head
    for name, rows, data, load in files:
        ours, theirs = seconds(partial(to_cohort, data)), seconds(partial(load, io.BytesIO(data)))
        print(
            f"{name}, {rows:,} rows: cohort {ours:.2f} s, pandas load {theirs:.2f} s, ratio "
            f"{ours / theirs:.1f}"
        )


if __name__ == "__main__":
    main()
