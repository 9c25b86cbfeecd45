"""Training of the word network."""
