"""Observations to what the models read, in seconds and body units."""
