"""Judges and ends experiments. One starts as a way of publishing, and its sides are chosen in `pipeline.delivery`."""
