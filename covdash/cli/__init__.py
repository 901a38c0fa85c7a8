"""The command line. Each command is `command` in the module of its name, imported only when it is called."""

from functools import cache
from importlib import import_module
from typing import Any

import click

from covdash.errors import AmbiguousInput, CovdashError
lazy from covdash.cohort.questions import OpenQuestions

COMMANDS = (
    "app",
    "evaluate",
    "train",
    "predict",
    "cluster",
    "report",
    "study",
    "describe",
    "drivers",
    "variables",
    "external",
    "trajectories",
)
FITTING = ("evaluate", "train", "report", "study", "drivers", "variables", "trajectories")
"""The commands that fit many models, and so take --scheduler."""
OPTION_FOR = {
    "joins": "join-key",
    "admission": "admission-code",
    "discharge": "discharge-code",
    "kinds": "kind",
}


class Refusal(click.ClickException):
    exit_code = 2


def _use_scheduler(ctx: click.Context, _: click.Parameter, address: str | None) -> None:
    from covdash.modelling.scheduler import using_scheduler

    if address is not None:
        ctx.with_resource(using_scheduler(address))


scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    callback=_use_scheduler,
    expose_value=False,
    help="Fit on a Dask cluster: tls://HOST:PORT, or local. Default: COVDASH_SCHEDULER, or local.",
)


@cache
def _command(name: str) -> click.Command:
    command = import_module(f"{__name__}.{name}").command
    return scheduler_option(command) if name in FITTING else command


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OpenQuestions as error:
            raise Refusal(str(error)) from error
        except AmbiguousInput as error:
            option = OPTION_FOR.get(error.setting, error.setting.replace("_", "-"))
            answers = "".join(
                f"\n  {value}" + f": {words}" * (words != value)
                for value, words in list(error.choices.items())[:20]
            )
            raise Refusal(f"{error}\nSay which with --{option}{':' * bool(answers)}{answers}") from error
        except CovdashError as error:
            raise Refusal(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="covdash")
def main() -> None:
    """Validate mortality risk models on a patient cohort, and explain them at the bedside."""
