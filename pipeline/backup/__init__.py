"""Backing up and restoring, and moving the embedded store to PostgreSQL."""
