"""The frame-to-event pipeline, and the loader that builds it from a model directory."""
