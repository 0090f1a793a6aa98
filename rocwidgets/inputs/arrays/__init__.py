"""Check labels, scores and weights. Every way in ends here."""
