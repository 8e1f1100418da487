"""Everything between an accepted event and its final status. Knows nothing of Flask."""
