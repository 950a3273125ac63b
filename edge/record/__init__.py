"""Writes one device's gaze and events as a BIDS eye-tracking data set. It loads no model."""
