"""Users' text where Streamlit would read it as Markdown, or a browser as a file name."""

import re

_MARKS = re.compile(r"[\\`*_\[\]<>|~$&#]|:(?=[^\s\d])|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)](?: |$))")
# Streamlit makes links, emoji and arrows after escapes are read, so an invisible joiner splits them.
_REWRITTEN = re.compile(
    r":(?=//|[\w+/-]+:)|\bwww(?=\.)|@(?=\w)|(?<!\S)(?:<(?=-|=)|-(?=>|-)|[>~](?==))(?=\S{1,2}(?!\S))", re.I
)


def text(given: object) -> str:
    """Shown exactly as written, on one line, in any label or message."""
    plain = _REWRITTEN.sub("\\g<0>\u2060", " ".join(str(given).split()))
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", plain))


def file_stem(name: str, *, synthetic: bool = False) -> str:
    stem = re.sub(r"\W+", "-", name.lower()).strip("-")[:80] or "covdash"
    return f"{stem}-synthetic" if synthetic and "synthetic" not in stem else stem
