"""A device's settings, id, profiles and zones as one file, for a move to another Pi."""
