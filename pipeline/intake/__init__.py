"""What comes in: recipients, topics and events, and their fan-out into messages."""
