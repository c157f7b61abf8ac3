"""Opening and saving designs, choosing a preset, and recovery after a crash."""
