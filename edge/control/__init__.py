"""Requests, profiles and saved state: what stands between the gaze logic and the outside."""
