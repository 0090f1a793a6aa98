"""Check labels, scores and weights. Frames, files and estimators all pass through here too."""
