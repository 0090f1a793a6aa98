"""The rules that choose a threshold on a curve."""
