"""Splits, validation, and everything that is judged from predictions alone."""
