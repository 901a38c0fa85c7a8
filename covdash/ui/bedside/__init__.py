"""The widgets of the bedside and the ward list."""
