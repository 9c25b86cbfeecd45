"""Visualisation of observations and events, as images and videos."""
