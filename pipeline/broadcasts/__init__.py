"""Broadcasts: events that staff send to a topic."""
