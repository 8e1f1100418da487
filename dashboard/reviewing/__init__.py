"""What the screens for publishing show: differences, findings and shared parts."""
