"""`pupild doctor`'s work: checks with their remedies, and a self-test for bug reports."""
