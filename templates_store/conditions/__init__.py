"""Conditions on a recipient and an event's data, as segments, channel rules and follow-ups use them."""
