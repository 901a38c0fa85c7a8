"""The command-line options that repeat a protocol exactly."""

from covdash.analysis.run import Protocol
from covdash.modelling.recipe import Recipe

SPLIT_OPTIONS = {"scheme": "validation", "column": "split-by"}


def protocol_arguments(protocol: Protocol) -> list[str]:
    arguments = []
    plain = all(recipe == Recipe(family=recipe.family) for recipe in protocol.recipes)
    for recipe in protocol.recipes:
        arguments += (
            ["--model", recipe.family]
            if plain
            else ["--recipe", recipe.model_dump_json(exclude_defaults=True)]
        )
    for score in protocol.scores:
        arguments += ["--score", score]
    splits = protocol.splits.model_dump(mode="json", exclude_defaults=True)
    if protocol.splits.scheme == "repeated":  # where the option's default is not the field's
        splits["repeats"] = protocol.splits.repeats
    for name, value in splits.items():
        values = value if isinstance(value, list) else [value]
        arguments += [f"--{SPLIT_OPTIONS.get(name, name.replace('_', '-'))}", *map(str, values)]
    return [*arguments, "--seed", str(protocol.seed)]
