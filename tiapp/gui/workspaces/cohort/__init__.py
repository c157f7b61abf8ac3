"""The Cohort workspace: many agents, their effects, and their tables."""
