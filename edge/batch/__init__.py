"""`pupild detect`'s work: many files to lines of results, on every core."""
