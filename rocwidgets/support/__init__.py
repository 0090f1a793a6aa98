"""Plumbing that knows nothing of ROC analysis: array types, caches, threads and extras."""
