"""Finding a person, telling why a message did or did not reach them, and putting it right."""
