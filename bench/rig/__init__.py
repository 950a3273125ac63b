"""A real broker, daemon and subscriber on loopback, for the benchmarks and the tests."""
