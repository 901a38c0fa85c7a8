"""The portable, data-only forms that every fitted model is exported to and scored in."""
