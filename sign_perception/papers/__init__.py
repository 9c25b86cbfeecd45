"""Inference for the systems of the triangle paper and the LSE paper."""
