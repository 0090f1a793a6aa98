"""Pure functions from a `Scene` to layers and axes. No drawing library is known here."""
