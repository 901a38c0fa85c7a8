"""covdash app"""

import click


@click.command("app")
@click.option("--port", type=click.IntRange(1, 65535), help="By default 8501, or the next that is free.")
@click.option("--address", help="Listen here in place of 127.0.0.1. Other machines must then sign in.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def command(port: int | None, address: str | None, no_browser: bool) -> None:
    """Open the dashboard."""
    from covdash.ui.launch import launch

    launch({"server.port": port, "server.address": address, "server.headless": no_browser or None})
