"""The exception for errors that the user can correct."""


class SignPerceptionError(Exception):
    """Bad input or a missing resource. The message names the cause, the location and the remedy."""
