"""The Data workspace: a laboratory's file imported, set beside models, and fitted."""
