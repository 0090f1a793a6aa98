"""Pure functions from a `Scene` to a `Table` of values, or to sentences.

They start no work. Those that take `Answers` name the job whose answer they read.
"""
