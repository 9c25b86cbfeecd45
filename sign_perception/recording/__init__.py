"""Crash-safe recording of takes as bags, and the guided recording session."""
