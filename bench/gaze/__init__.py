"""Gaze, blink and selection benchmarks."""
