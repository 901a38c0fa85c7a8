"""The Clusters page's widgets."""
