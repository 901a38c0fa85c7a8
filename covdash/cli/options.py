"""The options that turn a file into a cohort."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from covdash.analysis.opening import Loaded, load
from covdash.cohort.plan import DateOrder, DecimalMark, UntimedDeaths
from covdash.cohort.schema import FeatureSet
from covdash.errors import InputError

__all__ = ["FILE", "OUT", "Loaded", "cohort_options", "with_options"]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUT = click.Path(dir_okay=False, path_type=Path)
Command = Callable[..., None]
option = click.option
OPTIONS = (
    option("--outcome", metavar="COL", help="The outcome's column."),
    option(
        "--positive",
        multiple=True,
        metavar="VALUE",
        help="Its value that means death, or the event. Repeatable.",
    ),
    option(
        "--outcome-label",
        metavar="TEXT",
        help='What the event is, such as "death", where the file does not say.',
    ),
    option(
        "--level",
        "--levels",
        "levels",
        multiple=True,
        metavar="VALUE",
        help="Each level, from best to worst.",
    ),
    option("--unknown", multiple=True, metavar="VALUE", help="A value that means the outcome is not known."),
    option("--id", metavar="COL", help="The patient, or over time the stay."),
    option("--person", metavar="COL", help="Links one person's stays."),
    option("--exclude", multiple=True, metavar="COL", help="Leave a column out. Repeatable."),
    option("--include", multiple=True, metavar="COL", help="Use a column that is left out by default."),
    option(
        "--predictor",
        "predictors",
        multiple=True,
        metavar="COL",
        help="Use exactly these columns, and confirm them. Repeatable.",
    ),
    option(
        "--confirm-predictors",
        is_flag=True,
        default=None,
        help="Confirm that every predictor is known at the prediction time.",
    ),
    option("--prediction-time", metavar="TEXT", help='Default: "at admission or diagnosis".'),
    option("--index-date", metavar="COL", help="The date of the prediction. Later dates are excluded."),
    option(
        "--keep-recent", is_flag=True, default=None, help="Keep recent rows where many cases are still open."
    ),
    option("--where", multiple=True, metavar="FILTER", help='Keep rows, as in "age>=18" or "ward=A,B".'),
    option("--join", multiple=True, type=FILE, help="A table to look up by a key."),
    option(
        "--join-key", "joins", multiple=True, metavar="COL[=ITS_COL]", help="The key of each joined table."
    ),
    option("--plan", type=FILE, help="Column choices saved from the Data page."),
    option("--sheet", metavar="NAME"),
    option("--kind", "kinds", multiple=True, metavar="COL=KIND", help="numeric, categorical or date."),
    option(
        "--missing-code", "missing_codes", multiple=True, metavar="COL=NUMBER", help="Stands for missing."
    ),
    option(
        "--real-value", "real_values", multiple=True, metavar="COL=NUMBER", help="Does not stand for missing."
    ),
    option(
        "--keep-values", multiple=True, metavar="COL", help="Infer no missing code, range or unit for it."
    ),
    option(
        "--accept-missing-codes", is_flag=True, default=None, help="Treat every doubtful code as missing."
    ),
    option("--date-order", type=click.Choice(get_args(DateOrder))),
    option("--decimal", type=click.Choice(get_args(DecimalMark))),
    option("--time-zone", metavar="ZONE", help="Of times with no offset, where others have one."),
    option("--time", metavar="COL", help="Over time: when each row was measured."),
    option("--start", metavar="COL", help="When the stay began."),
    option("--end", metavar="COL", help="When the stay ended."),
    option("--stays", type=FILE, help="A table with one row for each stay."),
    option(
        "--untimed-deaths", type=click.Choice(get_args(UntimedDeaths)), help="For deaths with no end time."
    ),
    option("--variable", metavar="COL", help="Long rows: what was measured."),
    option("--value", metavar="COL", help="Long rows: its value."),
    option("--time-unit", type=click.Choice(["minutes", "hours", "days"]), help="Of times that are numbers."),
    option("--features", type=click.Choice(get_args(FeatureSet)), help="Default: summary."),
    option("--window-days", type=int, help="Default: 7."),
    option("--horizon-hours", type=float, help="Default: 24."),
    option("--gap-hours", type=float, help="Between a landmark and its outcome window."),
    option(
        "--target", type=click.Choice(["horizon", "stay"]), help="Death within the horizon, or in the stay."
    ),
    option("--measured-days-only", is_flag=True, default=None, help="Only days that have a measurement."),
    option("--daily/--all-values", default=None, help="Reduce each day to one value (the default), or not."),
    option("--admission-code", metavar="CODE", help="MEDS: the code that starts a stay."),
    option("--discharge-code", metavar="CODE", help="MEDS: the code that ends one."),
)
NAMES = [parameter.name for parameter in (decorate(click.Command("")).params[0] for decorate in OPTIONS)]


def with_options(function: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for decorate in reversed(options):
        function = decorate(function)
    return function


def cohort_options(function: Command) -> Command:
    """Adds FILE and the column options, and passes `loaded`."""

    @wraps(function)
    def run(file: Path, **given: Any) -> None:
        options = {name: value for name in NAMES if (value := given.pop(name)) not in (None, ())}
        if protocol := given.get("protocol"):
            options["scores"] = protocol.scores
            if not protocol.recipes:
                options["used_columns"] = protocol.scores
        if "used_columns" in given:
            options["used_columns"] = given.pop("used_columns")
        function(loaded=load(file, **_parsed(options)), **given)

    return with_options(run, (click.argument("file", type=FILE), *OPTIONS))


def _parsed(options: dict[Any, Any]) -> dict[str, Any]:
    keys = [text.partition("=") for text in options.get("joins", ())]
    parsed = {
        "kinds": dict(_pairs(options.get("kinds", ()), "--kind")),
        "missing_codes": _group_by_column(options.get("missing_codes", ()), "--missing-code"),
        "real_values": _group_by_column(options.get("real_values", ()), "--real-value"),
        "joins": [{"key": key, "other": other or key} for key, _, other in keys],
    }
    return options | {name: value for name, value in parsed.items() if value}


def _group_by_column(texts: Sequence[str], option_name: str) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for column, value in _pairs(texts, option_name):
        values.setdefault(column, []).append(value)
    return values


def _pairs(texts: Sequence[str], name: str) -> list[tuple[str, str]]:
    if lacking := [text for text in texts if "=" not in text]:
        raise InputError(f'{name} "{lacking[0]}" must be COLUMN=VALUE.')
    return [text.rpartition("=")[::2] for text in texts]
