"""Teaching with tiapp: presenting, lessons and being the subject."""
