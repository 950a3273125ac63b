"""Benchmarks of speed, accuracy and endurance: `python -m bench --help`."""
