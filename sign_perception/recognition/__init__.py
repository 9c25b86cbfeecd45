"""Observations to signs, letters and spelled words."""
