"""Real parts for tests and benchmarks: Mosquitto, a subscriber and the daemon as a process."""
