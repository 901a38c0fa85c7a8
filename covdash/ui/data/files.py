"""Taking files in: the cohort, a table of stays, and tables to join."""

from dataclasses import replace
from typing import Any

import streamlit as st

from covdash.cohort import limits
from covdash.cohort.plan import Join, Plan
from covdash.cohort.reading import EXTENSIONS, read_table
from covdash.cohort.source import Source, Table
from covdash.cohort.words import counted
from covdash.errors import AmbiguousInput
from covdash.ui.data.draft import Draft, Upload
from covdash.ui.widgets import problems, sample_buttons, text


def first_file(draft: Draft) -> None:
    """The empty page: one place to drop a file, and the samples."""
    from covdash.samples.catalogue import templates
    from covdash.ui.studies.real_data import offer_tongji

    st.markdown("Bring a table with one row per patient, or with measurements over time, that says who died.")
    uploader(draft, "cohort", "Upload your cohort")
    st.caption("Your file stays in this server's memory, and is not written to disk.")
    read_upload(draft)
    st.subheader("Or try a sample")
    sample_buttons()
    offer_tongji()
    with st.expander("Blank templates", type="compact"), st.container(horizontal=True):
        for name, data in templates().items():
            st.download_button(
                text(name), data, name, on_click="ignore", type="tertiary", icon=":material/download:"
            )


def file_bar(draft: Draft, source: Source) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("  \n".join(map(_described, source.tables)), width="stretch")
        if draft.history:
            st.button("Undo", on_click=draft.undo, type="tertiary", icon=":material/undo:")
        with st.popover("Use another file", icon=":material/upload_file:", key=draft.key("another")):
            uploader(draft, "cohort", "Upload your cohort")
            st.caption("A file with the same columns keeps your choices.")
            if draft.workbook and st.button("Choose another sheet", icon=":material/tab:"):
                draft.upload = replace(draft.workbook, sheet=None)
                st.rerun()
            sample_buttons()


def _described(table: Table) -> str:
    rows, columns = table.frame.shape
    sheet = f" ({text(table.sheet)})" if table.sheet else ""
    size = f"{counted(rows, 'row')}, {counted(columns, 'column')}"
    return f":material/description: **{text(table.name)}**{sheet}: {size}"


def uploader(draft: Draft, slot: str, label: str) -> None:
    def take(file: Any) -> None:
        if file is not None:
            draft.upload = Upload(slot, file.name, file.getvalue())
            draft.redraw()

    megabytes = min(limits.MAX_BYTES // 10**6, st.get_option("server.maxUploadSize"))
    st.file_uploader(label, EXTENSIONS, max_upload_size=megabytes, **draft.bound(f"file {slot}", take))


def read_upload(draft: Draft) -> None:
    """Parse a file that has just arrived. One that cannot be read changes nothing."""
    upload, draft.upload = draft.upload, None
    if upload is None:
        return
    with problems():
        try:
            with st.spinner(f"Reading {text(upload.name)}"):
                table = read_table(upload.data, upload.name, upload.sheet)
        except AmbiguousInput as question:
            draft.upload = upload
            _ask_sheet(draft, upload, question)
            st.stop()
        if upload.slot == "cohort":
            draft.workbook = upload if upload.sheet else None
        _place(draft, upload.slot, table)
        st.rerun()


def _ask_sheet(draft: Draft, upload: Upload, question: AmbiguousInput) -> None:
    with st.container(border=True):
        st.markdown(f":material/help: **{text(question)}**")
        with st.container(horizontal=True):
            for sheet, words in question.choices.items():
                st.button(text(words), on_click=setattr, args=(draft, "upload", replace(upload, sheet=sheet)))
            st.button("Cancel", type="tertiary", on_click=setattr, args=(draft, "upload", None))


def _place(draft: Draft, slot: str, table: Table) -> None:
    before = draft.source
    if before and slot == "stays":
        # Measurements outnumber their stays, whichever file came first.
        stays, measurements = sorted((table, before.table), key=lambda one: len(one.frame))
        draft.start_from(None)
        shared = [name for name in measurements.columns if stays.find(name)]
        if any(measurements.frame[name].is_unique for name in shared):  # both have one row per patient
            draft.source = replace(before, joined=(*before.joined, table))
        else:
            draft.source = Source(measurements, stays, before.joined)
    elif before and slot == "joined":
        draft.remember()
        draft.source = replace(before, joined=(*before.joined, table))
    elif before and set(before.table.columns) == set(table.columns) and not before.synthetic:
        draft.remember()
        draft.source = replace(before, table=table)
    else:
        draft.start_from(None)
        draft.source = Source(table)
    if before is None:
        draft.history.clear()


def further_tables(draft: Draft, source: Source, plan: Plan | None) -> None:
    left, right = st.columns(2)
    with left:
        uploader(draft, "stays", "Add a table of stays")
        st.caption("For measurements over time: one row per stay, with its outcome and when it ended.")
        if source.stays:
            st.button(f"Remove {text(source.stays.name)}", on_click=_remove_stays, args=(draft, source))
    with right:
        uploader(draft, "joined", "Join a table by a key")
        st.caption("To look values up: each neighbourhood's income, or each day's temperature.")
    joins = draft.choices.joins or (plan.joins if plan else ())
    for place in range(len(source.joined)):
        _join_keys(draft, source, joins, place)


def _remove_stays(draft: Draft, source: Source) -> None:
    draft.start_from(None)
    draft.source = replace(source, stays=None)


def _join_keys(draft: Draft, source: Source, joins: tuple[Join, ...], place: int) -> None:
    other, by = source.joined[place], joins[place] if place < len(joins) else None
    own = list(dict.fromkeys(source.table.columns + (source.stays.columns if source.stays else ())))
    with st.form(draft.key(f"join {place}")), st.container(horizontal=True, vertical_alignment="bottom"):
        key = st.selectbox(
            "Match this column", own, index=own.index(by.key) if by and by.key in own else None
        )
        theirs = st.selectbox(
            f"with this one of {text(other.name)}",
            other.columns,
            index=other.columns.index(by.other) if by and by.other in other.columns else None,
        )
        if st.form_submit_button("Join", disabled=place > len(joins)) and key and theirs:
            draft.change(joins=(*joins[:place], Join(key=key, other=theirs), *joins[place + 1 :]))
            st.rerun()
        if st.form_submit_button("Remove", type="tertiary"):
            draft.start_from(None)
            draft.source = replace(source, joined=source.joined[:place] + source.joined[place + 1 :])
            st.rerun()
