"""Widgets for describing a cohort, a model's drivers, fewer variables and external validation."""
