"""Shared Streamlit widgets, visitor state and background jobs."""
