"""Variances, intervals, tests and resamples."""
