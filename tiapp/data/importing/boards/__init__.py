"""The items shown on each trial, and the columns that hold them."""
