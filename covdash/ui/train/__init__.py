"""The widgets of the Run page."""
