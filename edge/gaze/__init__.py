"""Samples to gaze points, events and visits. Nothing here touches a clock, thread, socket or file."""
