"""Claiming, sending and recording messages."""
