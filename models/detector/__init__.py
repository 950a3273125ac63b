"""Training of the two tinyYOLOv3 detectors."""
