"""Templates: documents, drafts, versions, compiling and rendering. Knows nothing of Flask or the pipeline."""
