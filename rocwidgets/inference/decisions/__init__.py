"""Thresholds, the rows that chose them, and how far their counts can be trusted."""
