"""Watching the pipeline: alerts, the ledger, refused calls, DNS."""
