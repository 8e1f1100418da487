"""The change feed.

A transaction writes its changes as a pending batch (`entries`). Batches get their positions only once they are
committed (`positions`), so no change can appear behind a reader, and no writer waits for another. The feed stores no
address and no recipient's id: `reading` looks them up, so an erasure or a merge reaches it without a write.
"""
