"""The single rows behind a count: which they are, in what order, and as a frame."""
