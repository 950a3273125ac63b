"""Frames to samples: detector, fusion, refiner, head pose and tracker."""
