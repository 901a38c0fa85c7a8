"""Recipes, model families, the fitted RiskModel and its file."""
