"""The keypoint tracker, which converts camera frames to observations of one signer."""
