"""Labelling, training and export of the shipped networks."""
