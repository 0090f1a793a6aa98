"""Sorted scores, the exact curves that follow from them, and their points."""
