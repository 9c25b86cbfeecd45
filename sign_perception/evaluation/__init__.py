"""Scores of the pipeline on labelled takes, and the report that presents them."""
