"""What became of messages: receipts, suppressions, rollups and look-ups."""
