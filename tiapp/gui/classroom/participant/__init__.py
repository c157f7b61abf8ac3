"""Be the subject: a person does a design."""
