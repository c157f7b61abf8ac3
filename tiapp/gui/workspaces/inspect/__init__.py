"""The Inspect workspace: one agent, trial by trial."""
