"""Measurements over time as patient-days: landmarks, window features and the variable catalogue."""
