"""The setup page: aim the camera, calibrate, and try gaze selection in a browser."""
