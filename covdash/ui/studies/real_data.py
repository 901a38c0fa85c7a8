"""The offer of a real cohort. This button is the only thing in covdash that contacts another machine."""

import streamlit as st

from covdash.ui.widgets import problems, text
from covdash.ui.workspace import load


def offer_tongji() -> None:
    from covdash.samples import tongji

    with st.container(border=True):
        st.markdown("**Real data to try: Tongji Hospital**")
        st.caption(text(tongji.CREDIT))
        if st.button("Download it from GitHub (0.6 MB)", icon=":material/cloud_download:"):
            with problems(), st.spinner("Downloading"):
                load(*tongji.download_tongji())
                st.rerun()
