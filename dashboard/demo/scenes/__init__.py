"""What the demo shows beyond its history. A module may have `seed(service)`, run once, and `tick(service, turn)`."""
