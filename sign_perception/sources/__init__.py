"""Readers that convert videos, photos, bags, webcams and the simulated signer to stamped frames."""
