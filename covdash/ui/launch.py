"""Starting the server from the `covdash` command."""

from streamlit.web import cli

from covdash.bundle import BUNDLE


def launch(settings: dict[str, object]) -> None:
    """Settings that are None keep their value from the `.streamlit/config.toml` beside `app.py`."""
    flags = [f"--{name}={value}" for name, value in settings.items() if value is not None]
    cli.main(["run", str(BUNDLE / "app.py"), *flags], prog_name="streamlit")
