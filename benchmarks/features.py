"""Each feature through Python and through the command line, on synthetic files of two sizes.

Models are validated on one 80/20 split. The command's time includes reading the file and working out
intervals. It runs inside this process, so the start of a new one is timed once, apart.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, get_args

from click.testing import CliRunner

import covdash
from covdash import Preparation, Protocol, Recipe, Selection, Splits
from covdash.cli import main as command_line
from covdash.cohort.schema import FeatureSet
from covdash.forms.imputer import Imputation
from covdash.modelling.family import registry
from covdash.modelling.selection import METHODS
from covdash.report.writing import write_report
from covdash.samples.simulate_admissions import simulate_admissions
from covdash.samples.simulate_stays import simulate_stays

ADMISSIONS, STAYS = 2000, 300
TOO_FAST = 1.3
"""Time may grow by this much more than the rows do, which allows for sorting and for caches."""
NOISE_SECONDS = 0.2
COLUMNS = {"outcome": "Outcome", "positive": "Died", "id": "Patient ID", "exclude": "Severity"}
OVER_TIME = {"outcome": "Outcome", "id": "Stay ID", "time": "Time", "start": "Admitted", "end": "Discharged"}
ONE_SPLIT, ONE_SPLIT_WORDS = Splits(scheme="repeated"), ["--validation=repeated", "--repeats=1"]
Feature = tuple[str, Callable[[], Any], list[Any] | None]
"""Its name, its call in Python, and the words of its command if it has one."""


def options(given: dict[str, Any]) -> list[str]:
    return [f"--{name}={value}" for name, value in given.items()]


def models(file: Path) -> Iterator[Feature]:
    cohort = covdash.load_cohort(file, **COLUMNS)

    def validated(name: str, words: dict[str, Any], family: str = "logistic", **recipe: Any) -> Feature:
        call = partial(covdash.validate, cohort, [Recipe(family=family, **recipe)], ONE_SPLIT)
        return name, call, ["evaluate", file, *options(COLUMNS | words | {"model": family}), *ONE_SPLIT_WORDS]

    for family in registry():
        yield validated(f"family {family}", {}, family)
    for way in get_args(Imputation):
        yield validated(f"impute {way}", {"impute": way}, preparation=Preparation(imputation=way))
    for way in METHODS:
        yield validated(f"select {way}", {"select": way, "keep": 5}, selection=Selection(method=way, size=5))


def results(file: Path) -> Iterator[Feature]:
    cohort, words = covdash.load_cohort(file, **COLUMNS), [file, *options(COLUMNS)]
    analysis = covdash.run_analysis(cohort, Protocol(recipes=(Recipe(family="xgboost"),), splits=ONE_SPLIT))
    run, out = [*words, "--model=xgboost", *ONE_SPLIT_WORDS, "--overwrite"], file.with_suffix
    model, saved, source = out(".covdash.json"), out(".covdash.zip"), covdash.load_source(file)
    trained = analysis.models["xgboost"]
    yield "read a file", partial(covdash.load_cohort, file, **COLUMNS), None
    yield "intervals", partial(covdash.evaluate, analysis.predictions), None
    yield "describe", partial(covdash.table_one, cohort), ["describe", *words]
    yield "clusters", partial(covdash.study_clusters, cohort), ["cluster", *words]
    yield "save a model", partial(covdash.save_model, trained, model, True), ["train", *run, "--out", model]
    yield "load a model", partial(covdash.load_model, model), None
    yield "score a file", partial(covdash.score_source, trained, source), ["predict", model, file]
    explain = partial(covdash.score_source, trained, source, explain=True)
    yield "score and explain", explain, ["predict", model, file, "--explain"]
    yield "save an analysis", partial(covdash.save_analysis, analysis, saved, overwrite=True), None
    yield "load an analysis", partial(covdash.load_analysis, saved), None
    for kind in (".html", ".pptx", ".xlsx"):
        call = partial(write_report, analysis, out(kind), overwrite=True)
        yield f"report {kind}", call, ["report", *run, "--no-clusters", "--out", out(kind)]


def windows(file: Path, stays: Path) -> Iterator[Feature]:
    """The command judges an existing column, so that it fits nothing."""
    for features in get_args(FeatureSet):
        given = OVER_TIME | {"stays": stays, "features": features}
        words = ["evaluate", file, *options(given), "--score=Age (years)"]
        yield f"{features} features", partial(covdash.load_cohort, file, **given), words


def features_in(folder: Path, scale: float) -> Iterator[Feature]:
    paths = [folder / f"{name}-{int(100 * scale)}.csv" for name in ("admissions", "measurements", "stays")]
    tables = (simulate_admissions(int(ADMISSIONS * scale)), *simulate_stays(int(STAYS * scale)))
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    yield from models(paths[0])
    yield from results(paths[0])
    yield from windows(*paths[1:])


def seconds(call: Callable[[], Any]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def too_steep(usual: float, larger: float, times: float) -> bool:
    return bool(larger > max(TOO_FAST * times * usual, NOISE_SECONDS))


def both_sizes(usual: Callable[[], Any], larger: Callable[[], Any], times: float) -> tuple[float, float]:
    """Steep growth must show twice, unless the job is too long for chance to explain it."""
    first, second = seconds(usual), seconds(larger)
    return first, min(second, seconds(larger)) if too_steep(first, second, times) and second < 3 else second


def run_command(words: list[Any]) -> None:
    ended = CliRunner().invoke(command_line, list(map(str, words)), catch_exceptions=False)
    if ended.exit_code:
        raise SystemExit(f"covdash {' '.join(map(str, words))} failed:\n{ended.output}")


def main() -> None:
    quick = "--quick" in sys.argv
    small, large = (0.2, 0.3) if quick else (1, 10)
    print(
        f"{ADMISSIONS * small:g} admissions or {STAYS * small:g} stays (synthetic), then {large / small:g}x"
    )
    print(f"{'seconds':24}{'Python':>8}{'larger':>8}{'growth':>8}{'command':>12}{'larger':>8}{'growth':>8}")
    flagged = []
    with tempfile.TemporaryDirectory() as folder:
        for usual, larger in zip(
            *(features_in(Path(folder), scale) for scale in (small, large)), strict=True
        ):
            name, call, words = usual
            if not quick:
                call()  # imports and compilation would hide the growth
            calls = [(call, larger[1])]
            if words:
                calls.append((partial(run_command, words), partial(run_command, larger[2])))
            pairs = [both_sizes(*pair, large / small) for pair in calls]
            steep = any(too_steep(*pair, large / small) for pair in pairs)
            flagged += [name] * steep
            figures = "    ".join(f"{a:8.2f}{b:8.2f}{b / a:7.1f}x" for a, b in pairs)
            print(f"{name:24}{figures}{'  TOO STEEP' * steep}", flush=True)
    start = partial(subprocess.check_output, [sys.executable, "-m", "covdash", "evaluate", "--help"])
    print(f"A new process takes {seconds(start):.2f} s more to reach a command.")
    print(f"Growing faster than the rows: {', '.join(flagged) or 'none'}.")


if __name__ == "__main__":
    main()
