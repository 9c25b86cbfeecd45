"""Nodes and helpers that the command line runs."""
