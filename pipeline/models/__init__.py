"""The pipeline's tables, one module for each subject."""
