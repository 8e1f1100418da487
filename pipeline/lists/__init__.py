"""Lists in and out: reading spreadsheets, importing recipients and suppressions, and exporting them."""
