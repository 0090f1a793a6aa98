"""Scores read as probabilities or as likelihood ratios."""
