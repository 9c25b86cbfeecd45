"""The simulated signer: a drawn figure that moves along tracks taken from real signing."""
