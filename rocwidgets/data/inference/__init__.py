"""Intervals, tests and summaries of `Results`, by the method that suits the sampling."""
