"""Base classes that hold the mathematics which several models share."""
