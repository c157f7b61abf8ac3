"""The order in force on each trial: as given, as the scores show it, or the natural one."""
