"""Tunable thresholds, as one frozen dataclass for each stage of the pipeline.

Options that users set are in `core.settings`. Values that define a network's input are constants.
"""
