"""What a template must pass before it goes live."""
