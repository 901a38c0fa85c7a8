"""Widgets for measurements over time."""
