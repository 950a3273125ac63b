"""The gaze network, and how it is trained."""
