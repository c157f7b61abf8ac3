"""Which rows are trials, and their subjects, groups, phases, sessions, lists and corrections."""
