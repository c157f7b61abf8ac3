"""A person in the subject's place."""
