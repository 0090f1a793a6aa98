"""One measure in several cohorts, and the tests between them."""
