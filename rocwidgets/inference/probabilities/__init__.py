"""Calibration and recalibration of one case."""
