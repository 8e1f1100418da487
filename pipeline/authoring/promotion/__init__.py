"""Moves templates between installs as files, without undoing what was edited in the dashboard."""
