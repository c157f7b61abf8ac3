"""The four workspaces. None imports another."""
