"""Pure functions that decide whether a message is sent, waits or is skipped."""
