"""Types, settings and file helpers that every other package uses."""
