"""The results tables: their columns, and their way to and from disk."""
