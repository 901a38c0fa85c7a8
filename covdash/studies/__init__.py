"""The five studies that covdash implements, as presets."""
