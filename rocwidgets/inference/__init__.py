"""Intervals, tests and measures of a `Case`, by the methods that suit how its rows were sampled."""
