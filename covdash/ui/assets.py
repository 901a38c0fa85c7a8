"""The style sheet and the drawings, which ship inside the package and are sent inline."""

import base64
from pathlib import Path

HERE = Path(__file__).parent


def style_sheet() -> str:
    return f"<style>{(HERE / 'style.css').read_text('utf-8')}</style>"


def picture(name: str) -> str:
    """A drawing as a data address."""
    drawing = (HERE / "pictures" / f"{name}.svg").read_bytes()
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}"
