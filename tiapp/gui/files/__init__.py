"""Opening and saving designs, the gallery of presets, and recovery after a crash."""
