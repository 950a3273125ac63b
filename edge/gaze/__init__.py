"""Samples to a point on the screen. Nothing here touches a clock, thread or socket."""
