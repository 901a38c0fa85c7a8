"""Kinds of patient: forest proximity, medoids, k-means and breakdown tables."""
