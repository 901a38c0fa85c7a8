"""What every page sits in: sign-in, navigation and the sidebar."""

import streamlit as st

from covdash.ui import access, warming
from covdash.ui.assets import picture, style_sheet
from covdash.ui.memory import KEEP_HOURS, WORKSPACES
from covdash.ui.widgets import problems, text
from covdash.ui.workspace import workspace

PAGES = {
    "": [("home", "Home", "home")],
    "Cohort": [
        ("data", "Data", "table"),
        ("describe", "Describe", "bar_chart"),
        ("trajectories", "Trajectories", "timeline"),
    ],
    "Validate": [
        ("train", "Run", "tune"),
        ("results", "Results", "monitoring"),
        ("drivers", "Drivers", "insights"),
        ("variables", "Variables", "checklist"),
        ("clusters", "Clusters", "bubble_chart"),
        ("external", "External", "travel_explore"),
    ],
    "Use": [
        ("bedside", "Bedside", "monitor_heart"),
        ("ward", "Ward", "ward"),
        ("models", "Models", "deployed_code"),
    ],
    "Share": [("present", "Present", "co_present"), ("studies", "Studies", "menu_book")],
}


def show_page() -> None:
    # Unless the tab's icon is set first, the browser would fetch each page's own from Google Fonts.
    st.set_page_config("covdash", picture("icon"), layout="wide", initial_sidebar_state=240)
    st.logo(picture("logo"), icon_image=picture("icon"), size="large")
    st.html(style_sheet())
    if not access.admitted():
        return
    page = st.navigation(
        {
            group: [
                st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:", default=name == "home")
                for name, title, icon in pages
            ]
            for group, pages in PAGES.items()
        },
        expanded=True,
    )
    st.set_page_config(page_title=f"{page.title} · covdash")
    work = workspace()
    if work.notice:
        st.warning(f"{work.notice} What you saved is on the Models page.", icon=":material/history:")
        work.notice = ""
    _summary()
    if page.url_path:
        warming.wait()
    try:
        with problems():
            page.run()
    finally:
        warming.FIRST_PAGE.set()


def _summary() -> None:
    with st.sidebar, st.popover("Your work", icon=":material/lock:", type="tertiary"):
        st.caption(
            f"Your data and results stay in this server's memory for {KEEP_HOURS:g} hours after your last "
            "visit, and no other visitor can see them. Nothing is written to disk unless you save it."
        )
        if st.button("Clear it now", icon=":material/delete:"):
            WORKSPACES.clear(workspace().owner)
            st.session_state.clear()
            st.switch_page("pages/home.py")
        if st.user.get("is_logged_in"):
            st.caption(f"Signed in as {text(st.user.get('email') or st.user.get('sub'))}")
            st.button("Sign out", icon=":material/logout:", on_click=st.logout)
