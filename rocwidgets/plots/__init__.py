"""Pure functions from an `Analysis` to layers and axes. No drawing library is known here."""
