"""The synthetic sample cohorts and the demo models made from them."""
