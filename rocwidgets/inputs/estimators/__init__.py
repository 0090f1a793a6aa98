"""Score rows with estimators, fitted or by cross-validation."""
