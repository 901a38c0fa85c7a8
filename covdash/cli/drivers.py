"""covdash drivers"""

from typing import Any

import click
import pandas as pd

from covdash.analysis import drivers
from covdash.analysis.run import Protocol
from covdash.analysis.stability import risk_stability, stability_sentence
from covdash.cli.options import Loaded, cohort_options
from covdash.cli.printing import answer, json_option, progress
from covdash.cli.protocol import protocol_options
from covdash.errors import InputError
from covdash.modelling.fitting import fit


@click.command("drivers")
@protocol_options
@cohort_options
@click.option("--refits", type=int, help="Also show how far risks move over this many refits, such as 30.")
@json_option
def command(loaded: Loaded, protocol: Protocol, refits: int | None, as_json: bool) -> None:
    """Fit one model to all of FILE, and say what drives its risks."""
    if len(protocol.recipes) != 1:
        raise InputError("Name one model with --model.")
    cohort, recipe = loaded.cohort, protocol.recipes[0]
    model = fit(cohort, recipe, protocol.seed)
    table, leaves = (
        drivers.driver_table({model.name: model}, cohort, protocol.seed),
        drivers.leaf_table(model),
    )
    data: dict[str, Any] = {"drivers": table, "gini": drivers.gini_table(model), "leaves": leaves}
    words: list[str | pd.DataFrame] = [
        drivers.driver_sentence(table, model.name),
        drivers.printed_drivers(table, model.card.gini),
    ]
    if len(leaves):
        words += [drivers.tree_sentence(leaves), drivers.printed_leaves(leaves)]
    if refits is not None:
        stability = risk_stability(cohort, recipe, refits, protocol.seed, progress)
        data["stability"] = stability.table
        words.append(stability_sentence(stability))
    answer(cohort, as_json, data, words)
