"""The widgets of the Studies page."""
