"""The inputs and outputs of the recognizer node."""
