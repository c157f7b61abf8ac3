"""What was chosen, whether it was right, and how long it took."""
