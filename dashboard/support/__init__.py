"""The words and forms of the support screens."""
