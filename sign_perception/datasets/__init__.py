"""Datasets of labelled recordings, and the keypoint tracks that are extracted from them."""
