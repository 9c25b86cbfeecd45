"""Training of the hand shape and letter networks."""
