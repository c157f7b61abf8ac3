"""Teaching with tiapp: presenting, lessons, being the subject, and help."""
