"""Views of a design or a run, for any workspace to use."""
