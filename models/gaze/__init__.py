"""The gaze network."""
