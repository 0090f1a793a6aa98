"""Score files and keys of verification trials."""
