"""Pruning and quantisation of the published tracking networks."""
