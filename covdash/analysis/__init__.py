"""Whole analyses: from files to a cohort, and from a cohort to validated models."""
