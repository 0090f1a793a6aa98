"""How a chosen threshold leaves the package: as a stored point, or inside a scikit-learn model."""
